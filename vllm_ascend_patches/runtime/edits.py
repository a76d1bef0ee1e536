"""Every edit of a live object is made here, so that it can be ordered, read back and undone."""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

import wrapt

from vllm_ascend_patches.runtime.aliases import names_of
from vllm_ascend_patches.runtime.hooks import Function, Override

GUARDS = "the start-up checks"  # stands in for a patch's id
_INHERITED = object()


class Site:
    """One target. Its entry stays in place while the overrides behind it come and go."""

    def __init__(self, symbol: str, owner: object, original: Function) -> None:
        self.symbol = symbol
        self.owner = owner  # the class or module that was edited
        self.original = self.call = original
        self.orders: dict[Override, float] = {}
        self.patches: dict[str, list[Override]] = {}

        # Not a wrapt.FunctionWrapper: torch.compile would silently trace the original instead.
        @functools.wraps(original)
        def entry(*args: Any, **kwargs: Any) -> Any:
            return self.call(*args, **kwargs)

        self.entry = entry

    def running(self, *, guards_only: bool) -> list[Override]:
        """Innermost first."""
        allowed = self.patches.get(GUARDS, ()) if guards_only else self.orders
        return sorted((each for each in allowed if each.is_on), key=self.orders.__getitem__)


class Edits:
    def __init__(self) -> None:
        self.sites: dict[tuple[object, str], Site] = {}  # by module or class, and path in it
        self.is_passing_through = False  # on an engine that the patches do not cover
        self._earlier: list[tuple[object, str, object]] = []

    def install(self, patch: str, root: Any, symbol: str, override: Override, order: float) -> None:
        """An override that several patches share runs once."""
        path = symbol.partition(":")[2]
        if (root, path) not in self.sites:
            self.sites[root, path] = self._take_over(root, path, symbol)
        site = self.sites[root, path]
        site.orders[override] = order
        site.patches.setdefault(patch, []).append(override)
        self._chain(site)

    def pass_through(self, on: bool) -> None:
        self.is_passing_through = on
        self.refresh()

    def refresh(self) -> None:
        for site in self.sites.values():
            self._chain(site)

    def undo(self) -> None:
        for site in self.sites.values():
            site.call = site.original  # for a module that has imported the entry since
        self.sites.clear()
        while self._earlier:
            owner, name, value = self._earlier.pop()
            if value is _INHERITED:
                delattr(owner, name)
            else:
                wrapt.apply_patch(owner, name, value)

    def _chain(self, site: Site) -> None:
        call = site.original
        for override in site.running(guards_only=self.is_passing_through):
            call = around(call, override.wrapper)
        site.call = call

    def _take_over(self, root: object, path: str, symbol: str) -> Site:
        aliases = names_of(root, path) if isinstance(root, ModuleType) and "." not in path else []
        owner, name, found = wrapt.resolve_path(root, path)
        if isinstance(found, (staticmethod, classmethod)):
            site = Site(symbol, owner, found.__func__)
            self._set(owner, name, type(found)(site.entry))
        else:
            site = Site(symbol, owner, found)
            for holder, alias in aliases or [(owner, name)]:
                self._set(holder, alias, site.entry)
        return site

    def _set(self, owner: object, name: str, value: object) -> None:
        earlier = vars(owner).get(name, _INHERITED)
        wrapt.apply_patch(owner, name, value)
        self._earlier.append((owner, name, earlier))


def around(inner: Function, wrapper: Function) -> Function:
    def call(*args: Any, **kwargs: Any) -> Any:
        return wrapper(inner, *args, **kwargs)

    return call
