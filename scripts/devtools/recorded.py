"""A release's recorded runs, and the jobs that they should hold. It needs no torch."""

from __future__ import annotations

from collections.abc import Collection

from devtools import combinations
from vllm_ascend_patches.lab.jobs import Job, stale
from vllm_ascend_patches.lab.models import MODELS
from vllm_ascend_patches.lab.published import CONFIGS
from vllm_ascend_patches.lab.records import Records
from vllm_ascend_patches.lab.reproducers import evidence
from vllm_ascend_patches.lab.stamps import Stamps
from vllm_ascend_patches.lab.sweep import sides
from vllm_ascend_patches.lab.sweep.cases import SweepCase, cases
from vllm_ascend_patches.lab.traffic import cases as traffic
from vllm_ascend_patches.plan.catalog import Catalog

PARTS = ("reproducers", "sweep", "traffic", "combinations")


class Recorded:
    def __init__(self, catalog: Catalog, release: str, patches: Collection[str] = ()) -> None:
        """With `patches`, only their reproducers are due."""
        self.patches = patches
        self.stamps = Stamps(catalog, release)
        self.release = catalog.releases[release]
        installed = {name: self.release.pins[name] for name in ("vllm", "vllm-ascend")}
        self.records = {
            part: Records(self.release.folder / f"{part}.json", installed) for part in PARTS
        }

    def sweep_cases(self) -> list[SweepCase]:
        """Only the stack can tell which models it has, so a first sweep is due for all."""
        head = self.records["sweep"].head
        return cases(head.get("models", MODELS), head.get("published", CONFIGS), self.release.name)

    def jobs(self, part: str) -> list[Job]:
        if part == "reproducers":
            return [job for job, _ in evidence(self.stamps, self.patches)]
        if part == "traffic":
            return traffic.jobs(self.stamps)
        if part == "combinations":
            return combinations.jobs(self.stamps)
        return [
            sides.job(case, side, self.stamps)
            for case in self.sweep_cases()
            for side in dict.fromkeys([*sides.BOTH, *self._recorded_sides(case)])
        ]

    def stale(self, part: str) -> list[Job]:
        return stale(self.jobs(part), self.records[part])

    def drop_what_is_not_current(self, part: str) -> None:
        current = {(job.case, job.side, job.stamp) for job in self.jobs(part)}
        records = self.records[part]
        records.cases = {
            name: {side: run for side, run in runs.items() if (name, side, run.stamp) in current}
            for name, runs in records.cases.items()
        }
        records.save()

    def _recorded_sides(self, case: SweepCase) -> list[str]:
        """Those of leave-one-out, for patches that are still there."""
        recorded = self.records["sweep"].of(case.name)
        return [side for side in recorded if side.partition(" ")[2] in self.stamps.needed]
