"""How a fix declares its overrides. docs/writing-a-patch.md has the guide.

A target is `role.method`, `role:function` or `module:Class.method`. compat_matrix.yaml says where
a role lives. `releases` is a range of vllm-ascend, which scripts/fingerprint reads from the source.
"""

from __future__ import annotations

from typing import Any, Callable, TypeVar

Function = Callable[..., Any]
_F = TypeVar("_F", bound=Function)


class Switch:
    """Keeps hooks off until a fix sees that the launch needs them. Other launches pay nothing."""

    def __init__(self) -> None:
        self.is_on = False
        self.listeners: list[Callable[[Any], None]] = []

    def turn_on(self, model: Any = None) -> None:
        """Call it while the model is built or loaded. Targets such as `model:__call__` need it."""
        if not self.is_on or model is not None:
            self.is_on = True
            for listener in self.listeners:
                listener(model)


class Override:
    def __init__(self, wrapper: Function, when: Switch | None = None) -> None:
        self.wrapper = wrapper  # takes what it wraps, and then the call's arguments
        self.when = when

    @property
    def is_on(self) -> bool:
        return self.when is None or self.when.is_on


def overrides_of(function: Function) -> dict[str, Override]:
    """By target."""
    overrides: dict[str, Override] = vars(function).setdefault("overrides", {})
    return overrides


def wraps(target: str, *, releases: str = "", when: Switch | None = None) -> Callable[[_F], _F]:
    """The function runs in the target's place, with the original as an extra first argument."""
    return _declare(target, when, as_wrapper=None)


def replaces(target: str, *, releases: str = "", when: Switch | None = None) -> Callable[[_F], _F]:
    """The function runs in the target's place."""

    def as_wrapper(function: Function) -> Function:
        def wrapper(original: Function, /, *args: Any, **kwargs: Any) -> Any:
            return function(*args, **kwargs)

        return wrapper

    return _declare(target, when, as_wrapper)


def before(target: str, *, releases: str = "", when: Switch | None = None) -> Callable[[_F], _F]:
    """The function gets the method's object, and then the method runs."""

    def as_wrapper(function: Function) -> Function:
        def wrapper(original: Function, owner: Any, /, *args: Any, **kwargs: Any) -> Any:
            function(owner)
            return original(owner, *args, **kwargs)

        return wrapper

    return _declare(target, when, as_wrapper)


def after(target: str, *, releases: str = "", when: Switch | None = None) -> Callable[[_F], _F]:
    """The method runs, and then the function gets its object."""

    def as_wrapper(function: Function) -> Function:
        def wrapper(original: Function, owner: Any, /, *args: Any, **kwargs: Any) -> Any:
            result = original(owner, *args, **kwargs)
            function(owner)
            return result

        return wrapper

    return _declare(target, when, as_wrapper)


def _declare(target: str, when: Switch | None, as_wrapper: Function | None) -> Callable[[_F], _F]:
    def decorate(function: _F) -> _F:
        wrapper = as_wrapper(function) if as_wrapper else function
        overrides_of(function)[target] = Override(wrapper, when)
        return function

    return decorate
