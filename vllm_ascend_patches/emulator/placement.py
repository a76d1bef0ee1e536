"""Makes torch accept the device "npu", and keep its tensors in CPU memory."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import torch
import torch.utils._device
from torch import Tensor

from vllm_ascend_patches.emulator import generators, memory, observer, sides
from vllm_ascend_patches.emulator.memory import DEVICE, HOST, UNKNOWN, Side, side_of

_FACTORIES = (
    "arange empty empty_strided eye full linspace logspace ones rand randint randn randperm "
    "tensor scalar_tensor tril_indices triu_indices zeros empty_permuted normal hann_window"
)
_LIKE_FACTORIES = "empty_like full_like ones_like rand_like randint_like randn_like zeros_like"
_NEW_METHODS = "new_empty new_empty_strided new_full new_ones new_tensor new_zeros"

_CPU = torch.device("cpu")
_EITHER = torch.device("cpu")  # the `.device` of a tensor whose side is unknown, told by identity
_real_device = vars(torch._C.TensorBase)["device"].__get__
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

    methods: dict[str, Callable[..., object]] = {
        "to": _to_method,
        "type_as": _type_as,
        "cpu": _cpu,
        "npu": _npu,
        "pin_memory": _pin_memory,
        "record_stream": lambda tensor, stream: None,
    }
    for name, method in methods.items():
        method.__name__ = name  # or dynamo takes it for user code, and tries to trace its body
        setattr(Tensor, name, method)
    properties: dict[str, Callable[[Tensor], object]] = {
        "device": _device_of,
        "is_cpu": lambda tensor: _device_of(tensor).type == "cpu",
        "is_npu": lambda tensor: not memory.is_on_host(tensor),
    }
    for name, getter in properties.items():
        setattr(Tensor, name, property(getter))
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


def _caller() -> str:
    """The module that has called into this one. Traced code has none."""
    frame: Any = sys._getframe(2)
    while frame.f_globals is globals():
        frame = frame.f_back
    name: str = frame.f_globals.get("__name__", "")
    return name


def _sees_cpu_memory(module: str) -> bool:
    """torch must see where a tensor really is, and the code that it traces keeps what it saw."""
    return module.partition(".")[0] in ("torch", "")


def _device_of(tensor: Tensor) -> torch.device:
    with torch._C.DisableTorchFunctionSubclass():  # or vLLM's parameter class is the caller
        real: torch.device = _real_device(tensor)
    if sides.selected is None or real != _CPU or _sees_cpu_memory(_caller()):
        return real
    side = side_of(tensor)
    return sides.selected if side is DEVICE else real if side is HOST else _EITHER


def _side_named(device: Any) -> Side:
    if _is_npu(device):
        return DEVICE
    if isinstance(device, str):
        # torch.distributed stages objects on a group's device, which it takes for the CPU.
        return HOST if device == "cpu" and not _caller().startswith("torch.dist") else UNKNOWN
    # A `torch.device` of the CPU proves nothing where it is also a device tensor's `.device`.
    if device != _CPU or device is _EITHER or sides.selected is None:
        return UNKNOWN
    return UNKNOWN if _sees_cpu_memory(_caller()) else HOST


def _factory(original: Callable[..., Tensor], inherits_device: bool) -> Callable[..., Tensor]:
    def create(*args: Any, **kwargs: Any) -> Tensor:
        global allocations  # noqa: PLW0603
        device = kwargs.get("device")
        compiling = torch.compiler.is_compiling()
        side = UNKNOWN if compiling or device is None else _side_named(device)
        if not compiling and torch._C._is_torch_function_mode_enabled():
            # Lets `with torch.device(...)` fill in the device. It calls back without the mode.
            if device in ("cpu", _CPU):  # torch will be the caller then
                kwargs["device"] = "cpu" if side is HOST else _EITHER
            made: Tensor = torch.overrides.handle_torch_function(create, (), *args, **kwargs)
            return made
        kwargs.pop("pin_memory", None)
        if _is_npu(device):
            kwargs["device"] = _CPU
        tensor = original(*args, **kwargs)
        if compiling or kwargs.get("out") is not None:
            return tensor
        allocations += side is DEVICE
        if device is None:
            # torch.tensor(x) stays where x is.
            follows = inherits_device or (args and isinstance(args[0], Tensor) and args[0].dim())
            side = side_of(args[0] if args else kwargs["input"]) if follows else HOST
        return memory.place(tensor, side)

    return create


def _converter(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def convert(data: Any, *args: Any, device: Any = None, **kwargs: Any) -> Tensor:
        compiling = torch.compiler.is_compiling()
        if not compiling and torch._C._is_torch_function_mode_enabled():
            kwargs.update({} if device is None else {"device": device})
            made: Tensor = torch.overrides.handle_torch_function(convert, (), data, *args, **kwargs)
            return made
        tensor = original(data, *args, device=_CPU if _is_npu(device) else device, **kwargs)
        if not isinstance(data, Tensor) and not compiling:
            is_known = device is None or _side_named(device) is not UNKNOWN
            memory.place(tensor, HOST if is_known else UNKNOWN)
        return tensor if device is None else tensor.to(device)

    return convert


def _host_factory(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda array: memory.place(original(array), HOST)


def _reader(original: Callable[..., Any]) -> Callable[..., Any]:
    def read(tensor: Tensor, **kwargs: Any) -> Any:
        if original.__name__ == "numpy" and side_of(tensor) is DEVICE and not kwargs.get("force"):
            sides.refuse("numpy", "the tensor is on the device")
        observer.note_read(original.__name__, tensor)
        return original(tensor, **kwargs)

    return read


def _integer_histc(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def histc(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if input.is_floating_point():
            return original(input, *args, **kwargs)
        return original(input.double(), *args, **kwargs).to(input.dtype)

    return histc


def _to_method(tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    names_device = args and isinstance(args[0], (str, int, torch.device))
    device = args[0] if names_device else kwargs.get("device")
    if _is_npu(device) or device == "cpu":  # no name, as a function mode calls this again with it
        args, kwargs = (
            ((_CPU, *args[1:]), kwargs) if names_device else (args, {**kwargs, "device": _CPU})
        )
    if device is None:
        side = side_of(args[0]) if args and isinstance(args[0], Tensor) else UNKNOWN
    elif device == _CPU and not _caller():  # in traced code this was `x.device`
        side = DEVICE
    else:
        side = _side_named(device)
    return _to(tensor, *args, **kwargs) if side is UNKNOWN else _move(tensor, side, *args, **kwargs)


def _move(tensor: Tensor, side: Side, *args: Any, **kwargs: Any) -> Tensor:
    if memory.is_on_host(tensor) != (side is HOST):
        # A real move copies, and callers count on that when they reuse the source.
        kwargs["copy"] = True
    if side is HOST:
        observer.note_read("cpu", tensor)
    moved = _to(tensor, *args, **kwargs)
    if moved is tensor:
        return tensor
    memory.place(moved, side)
    if observer.is_capturing() and memory.is_on_host(tensor):
        moved.copy_(tensor)  # The copy above looked like the host's own work, so was not recorded.
    return moved


def _type_as(tensor: Tensor, other: Tensor) -> Tensor:
    return _to_method(tensor, other)


def _cpu(tensor: Tensor, **kwargs: Any) -> Tensor:
    return _to_method(tensor, "cpu", **kwargs)


def _npu(tensor: Tensor, device: object = None, non_blocking: bool = False) -> Tensor:
    return _to_method(tensor, "npu")


def _pin_memory(tensor: Tensor, device: object = None) -> Tensor:
    if side_of(tensor) is DEVICE:
        sides.refuse("pin_memory", "the tensor is on the device")
    return memory.place(tensor.clone(), HOST)


class _AnyGenerator(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, torch._C.Generator)


class _Generator(metaclass=_AnyGenerator):
    def __new__(cls, device: Any = "cpu") -> Any:
        return generators.DeviceGenerator() if _is_npu(device) else torch._C.Generator(device)
