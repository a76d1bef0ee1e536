"""Runs vllm-ascend's Triton kernels, unmodified, in the interpreter of stock Triton.

triton-ascend takes blocks of any size, and adds slices and a saturating cast to the language. Those
are added here, and so is arithmetic in bfloat16, which the interpreter lacks.
"""

from __future__ import annotations

import dataclasses
import importlib
import inspect
import os
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from vllm_ascend_patches.emulator import (
    memory,
    meter,
    observer,
    sides,
    triton_qkv,
    triton_rotary,
    triton_swiglu,
)

_CORES = {"num_aicore": 2, "num_vectorcore": 4}  # a device has ten times as many
_SHORTCUTS = {each.KERNEL: each for each in (triton_qkv, triton_rotary, triton_swiglu)}


def install() -> None:
    os.environ["TRITON_INTERPRET"] = "1"
    backends = importlib.import_module("triton.backends").backends
    backends.clear()
    backends["ascend"] = SimpleNamespace(driver=_Driver, compiler=None)
    language = importlib.import_module("triton.language")
    interpreter = importlib.import_module("triton.runtime.interpreter")
    builder = interpreter.interpreter_builder
    # It takes a sixth of the time, and outside Triton's debug mode its result is dropped.
    builder.options = dataclasses.replace(builder.options, sanitize_overflow=False)
    _allow_any_block_size(language)
    _compute_in_bfloat16(language, interpreter)
    _add_slices(language, interpreter)
    _add_half_exp_and_saturation(language)
    _watch_launches(interpreter.GridExecutor)
    _show_life_at_each_store(interpreter.InterpreterBuilder)


class _Driver:
    utils = SimpleNamespace(get_device_properties=lambda device: {**_CORES, "max_shared_mem": 1})

    @staticmethod
    def is_active() -> bool:
        return True

    def get_current_target(self) -> SimpleNamespace:
        return SimpleNamespace(backend="npu", arch="Ascend910B1", warp_size=0)

    def get_current_device(self) -> int:
        return 0

    def get_benchmarker(self) -> Any:
        """All of a kernel's tunings give one answer, so none is timed."""
        return lambda call, **options: (1.0, 1.0, 1.0)


def _allow_any_block_size(language: Any) -> None:
    def arange(semantic: Any, start: int, end: int, *, ret_ty: Any = None) -> Any:
        kind = language.block_type(language.int32, [end - start])
        return semantic.tensor(semantic.builder.create_make_range(None, start, end), kind)

    vars(importlib.import_module("triton._utils"))["is_power_of_two"] = lambda size: True
    language.semantic.TritonSemantic.arange = arange


def _compute_in_bfloat16(language: Any, interpreter: Any) -> None:
    """The interpreter keeps the bits in integers, and would add those, and cut for rounding."""
    builder, handle = interpreter.InterpreterBuilder, interpreter.TensorHandle
    cast, binary, dot = builder.cast_impl, builder.binary_op, builder.create_dot

    def widened(value: Any) -> Any:
        if value.dtype.scalar != language.bfloat16:
            return value
        return handle((value.data.astype(np.uint32) << 16).view(np.float32), language.float32)

    def rounded(values: Any) -> Any:
        halves = torch.from_numpy(np.array(values, dtype=np.float32)).bfloat16()
        return handle(halves.view(torch.uint16).numpy(), language.bfloat16)

    def cast_impl(self: Any, source: Any, kind: Any) -> Any:
        if kind.scalar == language.bfloat16:
            return rounded(widened(source).data)
        return cast(self, widened(source), kind)

    def binary_op(self: Any, left: Any, right: Any, operation: Any) -> Any:
        result = binary(self, widened(left), widened(right), operation)
        is_half = left.dtype.scalar == language.bfloat16 and result.data.dtype != bool
        return rounded(result.data) if is_half else result

    def create_dot(self: Any, left: Any, right: Any, *rest: Any) -> Any:
        return dot(self, widened(left), widened(right), *rest)

    builder.cast_impl, builder.binary_op, builder.create_dot = cast_impl, binary_op, create_dot
    builder.get_bf16 = lambda self, value: rounded([value])


def _add_slices(language: Any, interpreter: Any) -> None:
    def number(value: Any) -> int:
        return int(value.handle.data.item() if hasattr(value, "handle") else value)

    def part(*triples: Any) -> tuple[slice, ...]:
        """From the offsets, the sizes and the strides."""
        by_axis = zip(*(map(number, each) for each in triples))
        return tuple(slice(start, start + size * step, step) for start, size, step in by_axis)

    def block(data: Any, dtype: Any) -> Any:
        handle = interpreter.TensorHandle(np.array(data, ndmin=1), dtype)
        shape = list(np.shape(data))
        return language.tensor(handle, language.block_type(dtype, shape) if shape else dtype)

    def extract_slice(ful: Any, offsets: Any, sizes: Any, strides: Any) -> Any:
        """It may reach past the block's end, where upstream masks the result."""
        data = ful.handle.data[part(offsets, sizes, strides)]
        missing = [(0, number(size) - there) for size, there in zip(sizes, data.shape)]
        return block(np.pad(data, missing), ful.dtype)

    def insert_slice(ful: Any, sub: Any, offsets: Any, sizes: Any, strides: Any) -> Any:
        data = ful.handle.data.copy()
        data[part(offsets, sizes, strides)] = sub.handle.data
        return block(data, ful.dtype)

    def get_element(src: Any, indice: Any) -> Any:
        return block(src.handle.data[tuple(map(number, indice))], src.dtype)

    vars(language).update(
        extract_slice=extract_slice, insert_slice=insert_slice, get_element=get_element
    )


def _add_half_exp_and_saturation(language: Any) -> None:
    wide_exp, builtin = language.math.exp, language.core.builtin

    def exp(x: Any, _semantic: Any = None) -> Any:
        if x.dtype.primitive_bitwidth > 16:
            return wide_exp(x, _semantic=_semantic)
        result = wide_exp(_semantic.cast(x, language.float32), _semantic=_semantic)
        return _semantic.cast(result, x.dtype)

    def cast(x: Any, dtype: Any, *args: Any, overflow_mode: str = "trunc", **kwargs: Any) -> Any:
        if overflow_mode == "saturate":
            x = kwargs["_semantic"].cast(x, language.float32)
            limits = dtype.get_int_min_value(), dtype.get_int_max_value()
            x = language.tensor(type(x.handle)(x.handle.data.clip(*limits), x.dtype), x.type)
        return language.core.cast(x, dtype, *args, **kwargs)

    language.math.exp = builtin(exp)
    language.tensor.cast = builtin(cast)


def _watch_launches(executor_class: Any) -> None:
    """A kernel works on addresses and passes through no operator, so the observer is told."""
    run = executor_class.__call__
    # The device's tensors are in the host's memory already.
    executor_class._init_args_hst = lambda self, args, kwargs: (list(args), kwargs)
    executor_class._restore_args_dev = lambda self, *copies: None

    def launch(executor: Any, *args: Any, **kwargs: Any) -> None:
        name = executor.fn.__name__
        if memory.HOST in map(memory.side_of, sides.tensors_in((args, kwargs))):
            sides.refuse(name, "an argument of this Triton kernel is on the host")
        if not callable(executor.grid):
            executor.grid = tuple(executor.grid)

        def kernel(*args: Any, **kwargs: Any) -> None:
            meter.emit(meter.Event("operator", name))
            with observer.suspended(), np.errstate(all="ignore"):
                if name in _SHORTCUTS:
                    given = inspect.signature(executor.fn).bind_partial(*args).arguments
                    _SHORTCUTS[name].run(partial(run, executor), {**given, **kwargs})
                else:
                    run(executor, *args, **kwargs)

        kernel(*args, **kwargs)
        observer.note_launch(name, kernel, args, kwargs)

    executor_class.__call__ = launch


def _show_life_at_each_store(builder: Any) -> None:
    """With many ranks on few cores, one launch can take minutes."""
    store = builder.create_masked_store

    def create_masked_store(*args: Any) -> Any:
        meter.show_life()
        return store(*args)

    builder.create_masked_store = create_masked_store
