"""What a patch overrides and relies on in one release: roles resolved, and hooks in order."""

from __future__ import annotations

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from devtools import fix_source
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan import document
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.fixes import Hook
from vllm_ascend_patches.plan.manifest import Manifest
from vllm_ascend_patches.plan.matrix import Release, in_range

# The runtime takes these over only when their switch is turned on. They are no part of the source.
LATE = ("model:", "torch_npu:")


class MissingRole(InputError):
    pass


def resolve(target: str, release: Release) -> str:
    if target.startswith(("vllm.", "vllm_ascend.", *LATE)):
        return target
    role = re.split("[.:]", target)[0]
    if role not in release.roles:
        raise MissingRole(
            f"{target} needs the role {role!r}, which compat_matrix.yaml does not give "
            f"{release.name}. Add it there, or limit the target with `releases`."
        )
    return release.roles[role] + target.removeprefix(role)


class Targets:
    def __init__(self, catalog: Catalog, patch: Manifest) -> None:
        self._patch = patch
        self._order = read_order(catalog)
        modules = fix_source.modules_of(catalog.root, f"patches.{patch.folder.name}.fix")
        self.code = [str(file.relative_to(catalog.root)) for file in modules.values()]
        self._declared = [hook for each in modules.items() for hook in fix_source.hooks_in(*each)]

    def hooks(self, release: Release) -> list[Hook]:
        hooks = []
        for each in self._declared:
            if in_range(release.name, each.releases):
                owner = owner_of(each.module)
                place = self._order.index(owner) if owner in self._order else len(self._order)
                function, symbol = f"{each.module}:{each.function}", resolve(each.target, release)
                order = -1 if each.mode == "replaces" else place
                hooks.append(Hook(function, each.target, symbol, each.mode, order))
        return hooks

    def symbols(self, release: Release) -> list[str]:
        """On a release that has the fault."""
        symbols = [hook.symbol for hook in self.hooks(release)]
        symbols += [resolve(t, release) for t, r in self._witnesses() if in_range(release.name, r)]
        return [each for each in dict.fromkeys(symbols) if not each.startswith(LATE)]

    def symbols_of_any_form(self, release: Release) -> list[str]:
        """On a release without the fault, where they serve to recognise its source."""
        written = [each.target for each in self._declared] + [t for t, _ in self._witnesses()]
        symbols = []
        for target in written:
            with contextlib.suppress(MissingRole):
                symbols.append(resolve(target, release))
        return [each for each in dict.fromkeys(symbols) if not each.startswith(LATE)]

    def _witnesses(self) -> Iterator[tuple[str, str]]:
        for entry in self._patch.witnesses.each() if self._patch.witnesses else ():
            if entry.is_mapping():
                group = entry.fields(["releases", "symbols"])
                releases = group["releases"].version_range()
                yield from ((each.text(), releases) for each in group["symbols"].each(at_least=1))
            else:
                yield entry.text(), ""


def owner_of(module: str) -> str:
    """A patch's id, or the name of a module that patches share."""
    return module.split(".")[1].replace("_", "-") if module.startswith("patches.") else module


def read_order(catalog: Catalog) -> list[str]:
    order = []
    for entry in document.read(catalog.root / "patches/order.yaml").each():
        is_module = "." in entry.text() and fix_source.modules_of(catalog.root, entry.text())
        if not is_module and entry.text() not in catalog.patches:
            entry.reject(f"is {entry.text()!r}, which is neither a patch nor a shared module")
        order.append(entry.text())
    return order


def check_shared_targets(hooks: Mapping[str, Sequence[Hook]], order: Sequence[str]) -> None:
    """`hooks` are those of one release, by patch."""
    by_symbol: dict[str, dict[str, str]] = defaultdict(dict)
    for hook in (hook for each in hooks.values() for hook in each):
        modes, owner = by_symbol[hook.symbol], owner_of(hook.function.partition(":")[0])
        if hook.mode == "replaces" or owner not in modes:
            modes[owner] = hook.mode
    for symbol, modes in by_symbol.items():
        replacing = [owner for owner, mode in modes.items() if mode == "replaces"]
        if len(replacing) > 1:
            raise InputError(
                f"{' and '.join(replacing)} replace {symbol}. All but one must wrap it."
            )
        wrapping = [owner for owner, mode in modes.items() if mode == "wraps"]
        if len(wrapping) > 1 and (unlisted := sorted(set(wrapping) - set(order))):
            raise InputError(
                f"{', '.join(wrapping)} all wrap {symbol}. Give {' and '.join(unlisted)} a place "
                "in patches/order.yaml."
            )
