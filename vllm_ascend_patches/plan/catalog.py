"""All manifests, the matrix, and what is known of each patch on each release."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.findings import Finding, Findings, read_findings
from vllm_ascend_patches.plan.fixes import PACKAGE
from vllm_ascend_patches.plan.manifest import Manifest, patch_id, read_manifest
from vllm_ascend_patches.plan.matrix import read_matrix


class Catalog:
    def __init__(self, root: Path = Path(PACKAGE)) -> None:
        folders = {
            patch_id(folder): folder
            for folder in sorted((root / "patches").iterdir())
            if folder.is_dir() and not folder.name.startswith(("_", "."))
        }
        patches = {name: read_manifest(folder, folders) for name, folder in folders.items()}
        self.root = root
        self.patches = {name: patches[name] for name in _requirements_first(patches)}
        self.releases = read_matrix(root)
        self._findings: dict[str, Findings] = {}

    def findings(self, release: str) -> Findings:
        """Read when first needed, so that a server on a known release reads only its own."""
        if release not in self._findings:
            self._findings[release] = read_findings(self.releases[release])
        return self._findings[release]

    def findings_on(self, patch: str) -> Iterator[Finding]:
        for release in self.releases:
            if finding := self.findings(release).patches.get(patch):
                yield finding

    def needed_on(self, release: str) -> list[str]:
        """The patches whose fault that release has."""
        found = self.findings(release).patches
        return sorted(name for name in self.patches if name in found and found[name].fix)


def _requirements_first(patches: Mapping[str, Manifest]) -> list[str]:
    sorter = TopologicalSorter({name: patch.requires for name, patch in patches.items()})
    try:
        return list(sorter.static_order())
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"{patches[cycle[0]].folder / 'manifest.yaml'}: field 'requires' makes a cycle "
            f"({' <- '.join(cycle)}). Causes that cannot be fixed apart share one patch."
        ) from error
