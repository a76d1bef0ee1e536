"""What a run depends on: its experiment, its release, and the fixes that it triggers.

A record counts as long as its stamp is the same. None of this needs torch or the release itself.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import replace

from vllm_ascend_patches.lab.experiment import Experiment
from vllm_ascend_patches.lab.running_code import running_code
from vllm_ascend_patches.lab.seeded import Seeded
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.launch.triggers import match, read_trigger
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.files import digest, read_bytes
from vllm_ascend_patches.plan.fingerprint import whole_module
from vllm_ascend_patches.plan.selection import select

_TORCHAIRS_CLASSES = "vllm_ascend.torchair."  # no other launch runs them


def experiment_digest(experiment: Experiment) -> str:
    launch, checkpoint = experiment.launch, experiment.checkpoint
    if isinstance(checkpoint, Seeded):
        storage: tuple[object, object] = checkpoint.w8a8, checkpoint.float_layers
    else:
        storage = checkpoint.kinds, checkpoint.bias_offset
    requests = [[r[:2] if r.is_plain else r for r in wave] for wave in experiment.requests]
    parts = [
        *(launch.options, launch.variables, launch.soc),
        *(checkpoint.config(), *storage),
        *(requests, experiment.plugin, experiment.probe, experiment.quick),
        {name: digest(data) for name, data in experiment.files.items()},
        *((peer.options, peer.variables) for peer in experiment.launches[1:]),
    ]
    return digest(json.dumps(parts, sort_keys=True).encode())


class Stamps:
    """For one release of the matrix. `unavailable` has the patches that a changed source loses."""

    def __init__(self, catalog: Catalog, release: str, unavailable: Collection[str] = ()) -> None:
        self.catalog = catalog
        self.release = catalog.releases[release]
        self.needed = [name for name in catalog.needed_on(release) if name not in unavailable]
        self._code_digests: dict[tuple[str, bool], str] = {}
        self._needs: dict[str, set[str]] = {}
        for name, patch in catalog.patches.items():
            direct = set(patch.requires) & set(self.needed) if name in self.needed else set()
            self._needs[name] = direct.union(*(self._needs[each] for each in direct))

    def active(self, selection: str) -> set[str]:
        default = [name for name, patch in self.catalog.patches.items() if patch.in_default]
        return set(self.needed) & select(selection, self._needs, default).chosen

    def triggered(self, experiment: Experiment, selection: str = "default") -> list[str]:
        launches = [replace(each, release=self.release.name) for each in experiment.launches]
        kinds, patches = experiment.request_kinds, self.catalog.patches
        return [
            name
            for name in sorted(self.active(selection))
            if any(match(read_trigger(patches[name].trigger), each, kinds) for each in launches)
        ]

    def visible(self, experiment: Experiment) -> list[str]:
        """The triggered patches but the `reported` ones, whose faults a plain run need not show."""
        patches = self.catalog.patches
        return [each for each in self.triggered(experiment) if patches[each].evidence != "reported"]

    def stamp(self, experiment: Experiment, selection: str, also: Collection[str] = ()) -> str:
        """`also` has patches that count whatever their triggers say."""
        patches = {*self.triggered(experiment, selection), *self.active(selection) & set(also)}
        patches = patches.union(*(self._needs[name] for name in patches))
        launches = (replace(each, release=self.release.name) for each in experiment.launches)
        with_torchair = any(map(FEATURES["torchair-model"].is_in, launches))
        return self.stamp_of(experiment_digest(experiment), patches, with_torchair)

    def stamp_of(
        self, experiment: str, patches: Collection[str], with_torchair: bool = False
    ) -> str:
        release = [self.release.pins, self.release.lock, self.release.schemas]
        parts = [experiment, release, {name: self._fix(name, with_torchair) for name in patches}]
        return digest(json.dumps(parts, sort_keys=True).encode())[:8]

    def _fix(self, patch: str, with_torchair: bool) -> list[object]:
        """Its code for this release, less comments and docstrings, and what it overrides."""
        fix = self.catalog.findings(self.release.name).patches[patch].fix
        assert fix
        hooks = [
            x for x in fix.hooks if with_torchair or not x.symbol.startswith(_TORCHAIRS_CLASSES)
        ]
        if (patch, with_torchair) not in self._code_digests:
            files = {
                file.removesuffix(".py").replace("/", "."): read_bytes(self.catalog.root / file)
                for file in fix.code
            }
            code = running_code(files, [hook.function for hook in hooks])
            self._code_digests[patch, with_torchair] = whole_module(code)
        code_digest = self._code_digests[patch, with_torchair]
        return [code_digest, [(hook.function, hook.symbol) for hook in hooks]]
