"""Watches torch's operators in a worker, while the meter is on, and while a graph is captured."""

from __future__ import annotations

import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from typing import Any, Callable

import torch
import wrapt
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet, _get_dispatch_mode, _TorchDispatchModeKey
from torch._ops import OpOverload
from torch._subclasses.fake_tensor import FakeTensor
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from vllm_ascend_patches.emulator import memory, meter, sides
from vllm_ascend_patches.emulator.sides import tensors_in

# Takes an operator, its arguments, its keyword arguments and its result.
Recorder = Callable[[Any, Any, Any, Any], None]

_COLLECTIVE_NAMESPACES = ("c10d", "_c10d_functional")
_TRACED = (FakeTensor, FunctionalTensor)
_COPIES = {torch.ops.aten.copy_.default, torch.ops.aten.clone.default}

# Operators whose result, or its shape, the host learns from the data. In inference mode the
# composite ones arrive whole, so they are listed beside those that they are made of.
_READS = {
    **dict.fromkeys(["item", "_local_scalar_dense", "is_nonzero"], "item"),
    **dict.fromkeys(["nonzero", "nonzero_numpy", "argwhere", "where.default"], "nonzero"),
    **dict.fromkeys(["_unique", "_unique2", "unique_dim", "unique_consecutive"], "unique"),
    **{name: name for name in ("equal", "allclose", "masked_select", "bincount")},
}


class HostReadInCapture(RuntimeError):
    """The host waited for the device while a graph was being captured."""


class _Observer(TorchDispatchMode):
    @classmethod
    def is_infra_mode(cls) -> bool:
        # dynamo does not compile under any other kind of mode, which would hide frozen choices.
        return True

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if any(issubclass(each, _TRACED) for each in types):  # a piece compiles at its first call
            return op(*args, **kwargs)
        if _is_python_custom_op(op) and _get_dispatch_mode(_TorchDispatchModeKey.PROXY):
            return op(*args, **kwargs)  # it stays whole in the trace of a fusion's pattern
        if _is_python_custom_op(op):
            with self:
                return op.redispatch(DispatchKeySet(DispatchKey.CPU), *args, **kwargs)

        inputs = tensors_in((args, kwargs))
        side = sides.rule_for(op)(op, args, kwargs, inputs)
        is_torch_npus = _is_torch_npus(op)
        on_host = side is memory.HOST and all(map(memory.is_on_host, inputs))
        if is_torch_npus:
            meter.emit(meter.Event("operator", op.overloadpacket.__name__))
        elif not on_host and (read := _read_by(op, args, kwargs)):
            _report_read(read)
        if op in _COPIES and any(map(memory.is_part_of_nz, inputs)):
            meter.emit(meter.Event("conversion", op.overloadpacket.__name__))

        try:
            result = op(*args, **kwargs)
        except IndexError:
            if op is not torch.ops.aten.index.Tensor or not _is_called_by_profile_run():
                raise
            result = _read_past_the_end(args[0], *args[1])
        for output in tensors_in(result):
            if is_torch_npus or not any(memory.share_storage(output, each) for each in inputs):
                memory.place(output, side)
        if _thread.launched is not None and not on_host and _launches(op, inputs, result):
            _thread.launched[op.overloadpacket.__name__] += 1
        if _thread.recorder and not on_host:
            _thread.recorder(op, args, kwargs, result)
        return result


class _ThreadState(threading.local):
    users = 0
    recorder: Recorder | None = None
    launched: Counter[str] | None = None


_thread = _ThreadState()
# torch frees a mode as it pops it, unless someone else holds it too.
_observer = _Observer()  # type: ignore[no-untyped-call]


def attach() -> None:
    """Watch this thread until `detach` has been called as often."""
    _see_through_functionalization()
    _keep_guards_true()
    _thread.users += 1
    if _thread.users == 1:
        torch._C._push_on_torch_dispatch_stack(_observer)


def detach() -> None:
    if not _thread.users:
        raise RuntimeError("The meter must be stopped by the thread that started it")
    _thread.users -= 1
    if not _thread.users:
        torch._C._pop_torch_dispatch_stack(None)


def suspended() -> AbstractContextManager[Any]:
    """Hide the emulator's own work."""
    return _disable_current_modes()


@contextmanager
def capturing(recorder: Recorder) -> Iterator[None]:
    """Hand each operator that runs on the device to `recorder`."""
    if is_capturing():
        raise RuntimeError("A graph is already being captured")
    attach()
    _thread.recorder = recorder
    try:
        yield
    finally:
        _thread.recorder = None
        detach()


@contextmanager
def counting() -> Iterator[Counter[str]]:
    """The operators that give the device work, torch's own included, by name."""
    attach()
    launched: Counter[str] = Counter()
    _thread.launched = launched
    try:
        yield launched
    finally:
        _thread.launched = None
        detach()


def is_capturing() -> bool:
    return _thread.recorder is not None


def note_read(name: str, tensor: Tensor | None = None) -> None:
    """Report a wait for the device that passes through no operator."""
    # Inside a kernel the mode is off the stack: there the device reads its own memory.
    watching = _thread.users and torch._C._len_torch_dispatch_stack()
    if watching and not (tensor is not None and memory.is_on_host(tensor)):
        _report_read(name)


def note_launch(name: str, kernel: Callable[..., None], args: Any, kwargs: Any) -> None:
    """Report work of the device that passes through no operator."""
    if _thread.launched is not None:
        _thread.launched[name] += 1
    if _thread.recorder:
        with suspended():
            _thread.recorder(kernel, args, kwargs, None)


@cache
def _see_through_functionalization() -> None:
    """AOTAutograd wraps in-place operators in others, which refuse a mode that they do not know."""
    from torch._higher_order_ops import auto_functionalize  # Slow to import.

    def run(wrapper: Any, mode: _Observer, *args: Any, **kwargs: Any) -> Any:
        with mode:
            return wrapper.py_kernels[DispatchKey.CompositeExplicitAutograd](*args, **kwargs)

    for name in ("auto_functionalized", "auto_functionalized_v2"):
        wrapper = getattr(auto_functionalize, name)
        wrapper.py_impl(_Observer)(partial(run, wrapper))


@cache
def _keep_guards_true() -> None:
    """dynamo writes its guards with no mode on. They would fail under ours, at every call."""

    def write_guards(original: Any, manager: Any, args: Any, kwargs: Any) -> None:
        is_hidden = _thread.users and not torch._C._len_torch_dispatch_stack()
        with _observer if is_hidden else nullcontext():
            original(*args, **kwargs)

    def install(guards: Any) -> None:
        wrapt.wrap_function_wrapper(guards, "CheckFunctionManager.__init__", write_guards)

    wrapt.register_post_import_hook(install, "torch._dynamo.guards")


def _is_called_by_profile_run() -> bool:
    caller = sys._getframe(1)
    while caller.f_back and caller.f_globals["__name__"].startswith(("torch.", __package__)):
        caller = caller.f_back
    is_upstreams = caller.f_globals["__name__"].startswith("vllm_ascend.")
    return is_upstreams and caller.f_code.co_name == "profile_run"


def _read_past_the_end(rows: Tensor, index: Tensor) -> Tensor:
    """Under FlashComm1 the profile run reads past its shard, and drops what it has read.

    Upstream's nightly tests start so, so a device forgives it. Those rows are undefined.
    """
    found = rows[index.clamp(max=len(rows) - 1)]
    found[index >= len(rows)] = torch.nan
    return found


def _launches(op: OpOverload, inputs: list[Tensor], result: Any) -> bool:
    """Not so a view, an allocation, a collective, or the wrapping of a Python number."""
    name, outputs = op.overloadpacket.__name__, tensors_in(result)
    if op.namespace != "aten":
        return _is_torch_npus(op) and name != "weak_ref_tensor"
    if "empty" in name or name == "scalar_tensor" or torch.Tag.inplace_view in op.tags:
        return False
    if op is not torch.ops.aten.copy_.default and outputs and all(map(memory.is_on_host, outputs)):
        return False
    return bool(op._schema.is_mutable) or not all(
        any(memory.share_storage(output, each) for each in inputs) for output in outputs
    )


def _report_read(name: str) -> None:
    if is_capturing():
        raise HostReadInCapture(f"The host cannot wait for the device ({name}) during a capture")
    meter.emit(meter.Event("host-read", name))


@cache
def _is_torch_npus(op: OpOverload) -> bool:
    return op.namespace in sides.DEVICE_NAMESPACES


@cache
def _is_python_custom_op(op: OpOverload) -> bool:
    """Such as vLLM's, whose body is host code that launches further operators."""
    if op.namespace in ("aten", "prim", *sides.DEVICE_NAMESPACES, *_COLLECTIVE_NAMESPACES):
        return False
    return bool(torch._C._dispatch_has_computed_kernel_for_dispatch_key(op.name(), "CPU"))


def _read_by(op: OpOverload, args: Any, kwargs: Any) -> str | None:
    """How this call makes the host wait for the device, if it does."""
    name = op.overloadpacket.__name__
    if name == "copy_" and memory.is_on_host(args[0]):
        return "copy_"
    if name == "index" and any(map(_is_device_mask, args[1])):
        return "mask"
    # Assigning one value under a mask is a masked fill, whose shapes are known.
    if name in ("index_put", "index_put_") and any(map(_is_device_mask, args[1])):
        return "mask" if args[2].numel() > 1 else None
    if name == "repeat_interleave" and kwargs.get("output_size") is None:
        repeats = args[0] if op._overloadname == "Tensor" else args[1]
        return name if isinstance(repeats, Tensor) and not memory.is_on_host(repeats) else None
    return _READS.get(name) or _READS.get(f"{name}.{op._overloadname}")


def _is_device_mask(index: Tensor | None) -> bool:
    return index is not None and index.dtype == torch.bool and not memory.is_on_host(index)
