"""Runs the sweep on this installation, less what a results file already holds."""

from __future__ import annotations

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.jobs import renew
from vllm_ascend_patches.lab.records import FAILURES, Records, Run
from vllm_ascend_patches.lab.stamps import Stamps
from vllm_ascend_patches.lab.sweep import architectures, sides
from vllm_ascend_patches.lab.sweep.cases import SweepCase, cases
from vllm_ascend_patches.lab.sweep.promises import problems
from vllm_ascend_patches.plan.planner import Plan


@dataclass(frozen=True)
class Choice:
    filters: Sequence[str] = ()  # regular expressions, which a case's name must all match
    sample: int | None = None
    seed: int = 0
    leave_one_out: bool = False


@dataclass(frozen=True)
class Row:
    case: str
    runs: Mapping[str, Run]  # by side
    triggers: Sequence[str]
    problems: Sequence[str]

    def to_json(self) -> dict[str, Any]:
        return {
            "case": self.case,
            **self.runs,
            "triggers": self.triggers,
            "problems": self.problems,
        }


@dataclass(frozen=True)
class SweepReport:
    installed: Mapping[str, str]
    cases: Sequence[Row]
    unnoticed: Sequence[str]  # patches that no case misses
    overlapped: Sequence[str]  # the same, but alone each fixes what another patch fixes too
    not_checked: Sequence[str]
    emulated: bool = True

    @property
    def is_a_finding(self) -> bool:
        return bool(self.unnoticed) or any(row.problems for row in self.cases)


def run_sweep(plan: Plan, file: Path | None, choice: Choice) -> SweepReport:
    release = plan.source_release()
    if plan.release is None or release is None:
        raise InputError("The sweep needs a vLLM and vllm-ascend of the matrix. See `matrix`.")
    installed = {name: plan.installation.versions[name] for name in ("vllm", "vllm-ascend")}
    unavailable = [name for name, each in plan.decisions.items() if each.finding is None]
    sweep = _Sweep(Records(file, installed), Stamps(plan.catalog, release, unavailable))
    found = architectures.find(plan.installation)
    chosen = _choose(cases(found.models, found.published, release), choice)
    sweep.records.head.update(found._asdict())
    sides.renew_earlier_stamps(sweep.records, sweep.stamps)
    sweep.records.save()  # a path that cannot be written should fail now, not after the first case

    sweep.run_both_sides(chosen)
    # A mode's case triggers a dozen patches. Their reproducers show that each is needed.
    plain = [case for case in chosen if choice.leave_one_out and not case.mode]
    unnoticed, overlapped = sweep.leave_one_out(plain)
    rows = [sweep.row(case) for case in chosen]
    return SweepReport(installed, rows, unnoticed, overlapped, found.not_checked)


def _choose(every: Sequence[SweepCase], choice: Choice) -> list[SweepCase]:
    try:
        patterns = [re.compile(text, re.I) for text in choice.filters]
    except re.error as error:
        raise InputError(
            f"--filter {error.pattern!r} is no regular expression: {error}."
        ) from error
    chosen = [case for case in every if all(each.search(case.name) for each in patterns)]
    if not chosen:
        raise InputError(f"--filter leaves no case. They have names such as {every[-1].name!r}.")
    if choice.sample is not None and choice.sample < len(chosen):
        return random.Random(choice.seed).sample(chosen, choice.sample)
    return chosen


class _Sweep:
    def __init__(self, records: Records, stamps: Stamps) -> None:
        self.records = records
        self.stamps = stamps

    def row(self, case: SweepCase) -> Row:
        runs, triggers = self.records.of(case.name), self.stamps.triggered(case.experiment)
        may_differ = bool(self.stamps.visible(case.experiment))
        return Row(case.name, runs, triggers, list(problems(runs, triggered=may_differ)))

    def run_both_sides(self, chosen: Sequence[SweepCase]) -> None:
        jobs = [sides.job(case, side, self.stamps) for case in chosen for side in sides.BOTH]
        fresh = {(job.case, job.side) for job in renew(jobs, self.records)}
        for case in chosen:
            if self.stamps.visible(case.experiment):
                continue
            runs = self.records.of(case.name)
            # An earlier sweep may have run on another kind of CPU, which rounds differently.
            if len({runs[side].bits for side in sides.BOTH} - {None}) > 1:
                for side in sides.BOTH:
                    if (case.name, side) not in fresh:
                        self._repeat(case, side)
            if case.experiment.launch.pp > 1 and all(runs[side].bits for side in sides.BOTH):
                self._repeat_until_alike(case)

    def leave_one_out(self, chosen: Sequence[SweepCase]) -> tuple[list[str], list[str]]:
        """The unnoticed patches, and the overlapped ones."""
        triggers = {case.name: self.stamps.visible(case.experiment) for case in chosen}
        failing = [case for case in chosen if self._verdict(case, "stock") in FAILURES]
        # A case that triggers the fewest patches is the likeliest to tell.
        failing.sort(key=lambda case: (len(triggers[case.name]), case.experiment.launch.devices))
        unnoticed: list[str] = []
        overlapped: list[str] = []
        for patch in sorted(set().union(*triggers.values())):
            its_cases = [case for case in failing if patch in triggers[case.name]]
            if not self._any_ends_as(FAILURES, its_cases, f"without {patch}"):
                works_alone = self._any_ends_as(["right"], its_cases, f"only {patch}")
                (overlapped if works_alone else unnoticed).append(patch)
        return unnoticed, overlapped

    def _any_ends_as(self, verdicts: Sequence[str], among: Sequence[SweepCase], side: str) -> bool:
        def did_before(case: SweepCase) -> bool:
            runs = self.records.of(case.name)
            return side in runs and runs[side].verdict in verdicts

        likeliest_first = sorted(among, key=did_before, reverse=True)
        return any(self._verdict(case, side) in verdicts for case in likeliest_first)

    def _repeat_until_alike(self, case: SweepCase) -> None:
        """A pipeline's engine may take more steps, as it schedules while others are in flight.

        A collective that a patch adds would show in every try.
        """
        for _ in range(5):
            counts = {side: self.records.of(case.name)[side].collectives for side in sides.BOTH}
            if counts["stock"] == counts["patched"]:
                return
            self._repeat(case, max(counts, key=counts.__getitem__))

    def _repeat(self, case: SweepCase, side: str) -> None:
        del self.records.of(case.name)[side]
        self._verdict(case, side)

    def _verdict(self, case: SweepCase, side: str) -> str:
        renew([sides.job(case, side, self.stamps)], self.records)
        return self.records.of(case.name)[side].verdict
