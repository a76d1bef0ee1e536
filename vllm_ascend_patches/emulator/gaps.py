"""What the emulator lacks, told apart from what upstream gets wrong. This does not import torch.

A gap is announced on stderr where it is met. Upstream may swallow the exception, or dynamo wrap
it, and what fails afterwards is then not upstream's fault either.
"""

from __future__ import annotations

import dis
import functools
import inspect
import re
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any, NoReturn

_ANNOUNCEMENT = "vllm-ascend-patches: not emulated: "
_USES = {dis.opmap.get(name) for name in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")}

# What Python, torch and vLLM raise by themselves, for want of an NPU and of what comes with it.
_ABSENT = "triton|torch_npu|torchair|npugraph_ex|acl|llm_datadist|mooncake|custom_ops|xlite"
_RAISED_BY_OTHERS = re.compile(
    r"NotEmulated|import of triton halted"
    rf"|(No module named|module|from) '({_ABSENT})\b"
    r"|'(npu|PrivateUse1)' backend|support for (npu|privateuseone) devices|PrivateUse1Hooks"
    r"|\" not implemented for '\w+'"  # a CPU kernel lacks this dtype
    r"|larger than the available KV cache memory|No available memory for the cache blocks"
)


class NotEmulated(NotImplementedError):
    """A call may be right on a device, but the emulator does not model it."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        _announce(what)


class NotEmulatedAttributeError(AttributeError):
    """The real thing may have this attribute."""


def missing(owner: str, name: str, asking: FrameType) -> AttributeError:
    """Only a use is announced: `hasattr`, and torch's own look-ups, expect to find nothing."""
    what = f"{owner}.{name} is not emulated"
    is_torch = asking.f_globals.get("__name__", "").partition(".")[0] == "torch"
    if asking.f_code.co_code[asking.f_lasti] in _USES and not is_torch and name[:2] != "__":
        _announce(what)
    return NotEmulatedAttributeError(what)


def stand_in(module: ModuleType) -> None:
    """From now on, any name or argument that `module` or its classes lack is a gap."""

    def lacks(name: str) -> NoReturn:
        raise missing(module.__name__, name, sys._getframe(1))

    def instance_lacks(instance: object, name: str) -> NoReturn:
        raise missing(type(instance).__name__, name, sys._getframe(1))

    classes = {each for each in vars(module).values() if inspect.isclass(each) and _is_ours(each)}
    for owner in (module, *classes):
        for name, function in list(vars(owner).items()):
            if inspect.isfunction(function) and _is_ours(function) and _is_public(name):
                setattr(owner, name, _knowing_its_arguments(function))
        setattr(owner, "__getattr__", lacks if owner is module else instance_lacks)  # noqa: B010


def explain(log: str, cause: str) -> str | None:
    """The gap behind a failure, if any. `log` ends with `cause`, the first exception."""
    if _RAISED_BY_OTHERS.search(cause):
        return cause
    announced = re.search(f"{_ANNOUNCEMENT}(.*)", log)
    return announced[1] if announced else None


def _announce(what: str) -> None:
    sys.stderr.write(f"{_ANNOUNCEMENT}{what}\n")


def _is_ours(thing: Any) -> bool:
    return bool(thing.__module__.startswith(__package__))


def _is_public(name: str) -> bool:
    return name == "__init__" or not name.startswith("_")


def _knowing_its_arguments(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            raise NotEmulated(f"this call of {function.__qualname__}: {error}") from error

    return call
