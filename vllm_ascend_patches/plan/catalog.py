"""All manifests and the matrix, checked against each other."""

from __future__ import annotations

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.manifest import Manifest, patch_id, read_manifest
from vllm_ascend_patches.plan.matrix import Release, read_matrix

_PACKAGE = Path(__file__).parents[1]


class Catalog(NamedTuple):
    patches: Mapping[str, Manifest]  # in the order of install: by `requires`, then by id
    releases: Mapping[str, Release]


def load_catalog(root: Path = _PACKAGE) -> Catalog:
    folders = {
        patch_id(folder): folder
        for folder in sorted((root / "patches").iterdir())
        if folder.is_dir() and not folder.name.startswith(("_", "."))
    }
    releases = read_matrix(root / "compat_matrix.yaml", folders)
    patches = {name: read_manifest(folder, folders, releases) for name, folder in folders.items()}
    _check_replacements(patches)
    return Catalog({name: patches[name] for name in _install_order(patches)}, releases)


def _install_order(patches: Mapping[str, Manifest]) -> list[str]:
    sorter = TopologicalSorter({name: patch.requires for name, patch in patches.items()})
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"{patches[cycle[0]].folder / 'manifest.yaml'}: field 'requires' makes a cycle "
            f"({' <- '.join(cycle)}). Causes that cannot be fixed apart share one patch."
        ) from error
    order: list[str] = []
    while sorter.is_active():
        ready = sorted(sorter.get_ready())
        sorter.done(*ready)
        order += ready
    return order


def _check_replacements(patches: Mapping[str, Manifest]) -> None:
    replaced_by: dict[tuple[str, str], str] = {}
    for patch in patches.values():
        replaced = [
            (release, symbol)
            for variant in patch.variants
            for release in variant.releases
            for symbol, mode in variant.targets.items()
            if mode == "replaces"
        ]
        for release, symbol in replaced:
            other = replaced_by.setdefault((release, symbol), patch.id)
            if other != patch.id:
                raise InputError(
                    f"{patch.folder / 'manifest.yaml'}: field 'replaces' names {symbol}, which "
                    f"{other} replaces too on {release}. One of the two must wrap it."
                )
