"""Makes torch accept the device "npu", and keep its tensors in CPU memory."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
import torch.utils._device
from torch import Tensor

from vllm_ascend_patches.emulator import generators, memory, observer

_FACTORIES = (
    "arange empty empty_strided eye full linspace logspace ones rand randint randn randperm "
    "tensor scalar_tensor tril_indices triu_indices zeros"
)
_LIKE_FACTORIES = "empty_like full_like ones_like rand_like randint_like randn_like zeros_like"
_NEW_METHODS = "new_empty new_full new_ones new_tensor new_zeros"

_CPU = torch.device("cpu")
_to: Callable[..., Tensor] = Tensor.to

# How many tensors have been put on the device.
allocations = 0


def install() -> None:
    torch.utils.backend_registration.rename_privateuse1_backend("npu")
    for name in _FACTORIES.split():
        _wrap(torch, name, functools.partial(_factory, inherits_device=False))
    for name in _LIKE_FACTORIES.split():
        _wrap(torch, name, functools.partial(_factory, inherits_device=True))
    for name in _NEW_METHODS.split():
        _wrap(Tensor, name, functools.partial(_factory, inherits_device=True))
    for name in ("as_tensor", "asarray"):
        _wrap(torch, name, _converter)
    for name in ("tolist", "numpy"):
        _wrap(Tensor, name, _reader)
    _wrap(torch, "from_numpy", _host_factory)
    for owner in (torch, Tensor):
        _wrap(owner, "histc", _integer_histc)
    # `with torch.device(...)` must know the factories by their new identity.
    torch.utils._device._device_constructors.cache_clear()

    methods = {"to": _move, "cpu": _cpu, "npu": _npu, "pin_memory": _pin_memory}
    for name, method in methods.items():
        setattr(Tensor, name, method)
    setattr(Tensor, "is_npu", property(lambda tensor: not memory.is_on_host(tensor)))  # noqa: B010
    vars(torch)["Generator"] = _Generator
    setattr(Tensor, "exponential_", generators.exponential_)  # noqa: B010


def _wrap(owner: object, name: str, wrapper: Callable[[Any], Any]) -> None:
    original = getattr(owner, name)
    wrapped = functools.update_wrapper(wrapper(original), original)
    setattr(owner, name, wrapped)
    if owner is torch:
        wrapped.__qualname__ = name
        torch.jit._builtins._register_builtin(wrapped, f"aten::{name}")


def _is_npu(device: Any) -> bool:
    # A bare index means the accelerator.
    return isinstance(device, int) or (device is not None and torch.device(device).type == "npu")


def _is_host(device: Any) -> bool:
    # A `torch.device` of the CPU proves nothing: it is also what a device tensor's `.device` is.
    return isinstance(device, str) and device == "cpu"


def _factory(original: Callable[..., Tensor], inherits_device: bool) -> Callable[..., Tensor]:
    def create(*args: Any, **kwargs: Any) -> Tensor:
        global allocations  # noqa: PLW0603
        device = kwargs.get("device")
        compiling = torch.compiler.is_compiling()
        if not compiling and torch._C._is_torch_function_mode_enabled():
            # Lets `with torch.device(...)` fill in the device. It calls back without the mode.
            made: Tensor = torch.overrides.handle_torch_function(create, (), *args, **kwargs)
            return made
        kwargs.pop("pin_memory", None)
        if _is_npu(device):
            kwargs["device"] = _CPU
        tensor = original(*args, **kwargs)
        if compiling or kwargs.get("out") is not None:
            return tensor
        allocations += _is_npu(device)
        if device is None:
            return memory.place(tensor, on_host=not inherits_device or memory.is_on_host(args[0]))
        return memory.place(tensor, on_host=_is_host(device))

    return create


def _converter(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def convert(data: Any, *args: Any, device: Any = None, **kwargs: Any) -> Tensor:
        tensor = original(data, *args, device=_CPU if _is_npu(device) else device, **kwargs)
        if not isinstance(data, Tensor) and not torch.compiler.is_compiling():
            memory.place(tensor, on_host=device is None or _is_npu(device) or _is_host(device))
        return tensor if device is None else tensor.to(device)

    return convert


def _host_factory(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda array: memory.place(original(array), on_host=True)


def _reader(original: Callable[..., Any]) -> Callable[..., Any]:
    def read(tensor: Tensor, **kwargs: Any) -> Any:
        observer.note_read(original.__name__, tensor)
        return original(tensor, **kwargs)

    return read


def _integer_histc(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def histc(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if input.is_floating_point():
            return original(input, *args, **kwargs)
        return original(input.double(), *args, **kwargs).to(input.dtype)

    return histc


def _move(tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    names_device = args and isinstance(args[0], (str, int, torch.device))
    device = args[0] if names_device else kwargs.get("device")
    to_host = _is_host(device)
    if not to_host and not _is_npu(device):
        return _to(tensor, *args, **kwargs)

    if names_device:
        args = (_CPU, *args[1:])
    else:
        kwargs["device"] = _CPU
    if memory.is_on_host(tensor) != to_host:
        # A real move copies, and callers count on that when they reuse the source.
        kwargs["copy"] = True
    if to_host:
        observer.note_read("cpu", tensor)
    moved = _to(tensor, *args, **kwargs)
    if moved is tensor:
        return tensor
    memory.place(moved, on_host=to_host)
    if observer.is_capturing() and memory.is_on_host(tensor):
        moved.copy_(tensor)  # The copy above looked like the host's own work, so was not recorded.
    return moved


def _cpu(tensor: Tensor, **kwargs: Any) -> Tensor:
    return _move(tensor, "cpu", **kwargs)


def _npu(tensor: Tensor, device: object = None, non_blocking: bool = False) -> Tensor:
    return _move(tensor, "npu")


def _pin_memory(tensor: Tensor, device: object = None) -> Tensor:
    return memory.place(tensor.clone(), on_host=True)


class _AnyGenerator(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, torch._C.Generator)


class _Generator(metaclass=_AnyGenerator):
    def __new__(cls, device: Any = "cpu") -> Any:
        return generators.DeviceGenerator() if _is_npu(device) else torch._C.Generator(device)
