"""Finds overrides that something has displaced since they were installed."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterable, Iterator, Sequence
from types import FunctionType, MethodType
from typing import Any

from vllm_ascend_patches.runtime.edits import GUARDS, Edits, Site

# Their subclasses are part of the source that the patches were proved against.
_PROVED = ("vllm", "vllm_ascend", "vllm_ascend_patches")


def displaced(edits: Edits, live_objects: Sequence[object]) -> Iterator[str]:
    """Another wrapper around ours is fine. Anything that no longer leads to ours is not."""
    for (root, path), site in edits.sites.items():
        *parents, name = path.split(".")
        named = functools.reduce(getattr, parents, root)
        # A subclass may take its base's name, as vllm-ascend's balancing scheduler does.
        heirs = [named] if isinstance(named, type) and site.owner in named.__mro__ else []
        owner = site.owner if heirs else named
        users = [
            each for each in live_objects if isinstance(owner, type) and isinstance(each, owner)
        ]
        holders = [inspect.getattr_static(owner, name, None)]
        holders += [vars(user)[name] for user in users if name in vars(user)]
        for subclass in {*heirs, *map(type, users)}:
            holders += _foreign_overrides(subclass, owner, name)
        strangers = [each for each in holders if not _leads_to(each, site.entry, owner)]
        for patch in site.patches if strangers else ():
            if patch != GUARDS:
                held_by = _describe(strangers[0])
                yield f"{site.symbol}, which {patch} overrides, is now held by {held_by}."


def _foreign_overrides(subclass: type, owner: object, name: str) -> Iterator[object]:
    for cls in subclass.__mro__[: subclass.__mro__.index(owner)]:
        if name in vars(cls) and cls.__module__.partition(".")[0] not in _PROVED:
            code = getattr(inspect.unwrap(getattr(cls, name)), "__code__", None)
            if code is None or name not in code.co_names:  # it has no super().name(...)
                yield vars(cls)[name]


def _leads_to(start: object, ours: object, owner: object) -> bool:
    seen: dict[int, object] = {}
    level = [start]
    for _ in range(16):
        if any(each is ours for each in level):
            return True
        seen.update((id(each), each) for each in level)
        level = [ref for each in level for ref in _references(each, owner) if id(ref) not in seen]
    return False


def _references(held: Any, owner: object) -> Iterable[object]:
    """Where a wrapper can keep what it wraps."""
    kind = type(held)  # not isinstance, which proxies answer for what they wrap
    if kind is FunctionType:
        return _used_by(held, owner)
    if kind is Site:  # in the closure of another entry of ours
        return [held.original]
    if kind in (staticmethod, classmethod, MethodType):
        return [held.__func__]
    if isinstance(held, (functools.partial, functools.partialmethod)):
        return [held.func, *held.args, *held.keywords.values()]
    if kind.__name__.endswith("FunctionWrapper"):  # wrapt's
        return [held.__wrapped__]
    attributes = getattr(held, "__dict__", {}) if callable(held) and kind is not type else {}
    return [value for value in attributes.values() if callable(value)]


def _used_by(function: FunctionType, owner: object) -> Iterator[object]:
    """Not its __wrapped__, which functools.wraps sets on a replacement too."""
    yield from function.__defaults__ or ()
    yield from (function.__kwdefaults__ or {}).values()
    for cell in function.__closure__ or ():
        try:
            contents = cell.cell_contents
        except ValueError:  # never filled
            continue
        yield from _with_items(contents)
    for name in function.__code__.co_names:
        yield from _with_items(function.__globals__.get(name))
        yield inspect.getattr_static(owner, name, None)


def _with_items(value: Any) -> list[object]:
    """Some plugins keep the originals in a table."""
    if type(value) is dict:
        return list(value.values())
    return list(value) if type(value) in (list, tuple) else [value]


def _describe(holder: object) -> str:
    function: Any = getattr(holder, "__func__", holder)
    if not isinstance(function, FunctionType):
        return f"a {type(holder).__module__}.{type(holder).__qualname__}"
    code = function.__code__  # its other names may be copies of ours
    where = f"{code.co_filename}, line {code.co_firstlineno}"
    return f"{function.__globals__.get('__name__')}.{code.co_name} ({where})"
