"""What real devices make of the emulator's operators, and of the reproducers."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from vllm_ascend_patches import __version__
from vllm_ascend_patches.emulator.launch import LOOPBACK, SOC_VARIABLE
from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.device.hardware import Devices, at_full_size, lacking
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.privacy import anonymous
from vllm_ascend_patches.lab.verification import Trial, Verified, verify
from vllm_ascend_patches.plan.diagnosis import Decision

# A few times bf16's rounding, and two steps of int8.
OPERATOR_TOLERANCE = 0.02
_SHADOWED = tiny(
    "qwen3_moe", dtype="bfloat16", requests=[[Request(11, 3)]], probe=f"{__package__}.shadow:probe"
)
OPERATOR_EXPERIMENTS = [
    _SHADOWED,
    _SHADOWED.but(model="deepseek_v3", w8a8=True),
    _SHADOWED.but(tp=2, expert_parallel=True),
    _SHADOWED.but(tp=2, expert_parallel=True, w8a8=True),
]


@dataclass(frozen=True)
class Operator:
    name: str
    result: str  # "agrees", "differs" or "not-compared"
    calls: int
    error: float
    problem: str | None


@dataclass(frozen=True)
class DeviceReport:
    emulated: bool
    version: str
    installed: Mapping[str, str]
    devices: Devices
    launches: Sequence[Trial]
    operators: Sequence[Operator]
    patches: Sequence[Verified]

    @property
    def is_a_finding(self) -> bool:
        return (
            any(each.result == "differs" for each in self.operators)
            or any(each.verdict not in ("right", "skipped") for each in self.launches)
            or any(each.is_a_finding for each in self.patches)
        )


def examine(
    devices: Devices, installed: Mapping[str, str], decisions: Sequence[Decision]
) -> DeviceReport:
    os.environ.update({**LOOPBACK, **os.environ})

    def fit(case: Case) -> Case | str:
        # Only the emulator can tell which method ran, or in which collective a rank hangs.
        experiment = at_full_size(case.experiment, devices.soc)
        fitted = replace(case, experiment=experiment, exchange=None, saying="")
        return lacking(case.experiment, devices) or fitted

    launches, operators = _compare_operators(devices)
    patches = [verify(decision, fit).anonymous() for decision in decisions]
    is_emulated = SOC_VARIABLE in os.environ
    return DeviceReport(is_emulated, __version__, installed, devices, launches, operators, patches)


def _compare_operators(devices: Devices) -> tuple[list[Trial], list[Operator]]:
    from vllm_ascend_patches.lab.device.shadow import emulated_operators
    from vllm_ascend_patches.lab.runner import run

    launches, seen = [], []
    for small in OPERATOR_EXPERIMENTS:
        experiment = at_full_size(small, devices.soc)
        print(f"operators: {experiment}", file=sys.stderr)
        if reason := lacking(experiment, devices):
            launches.append(Trial(str(experiment), reason))
            continue
        outcome = run(experiment, "default")
        detail = anonymous(outcome.detail)
        launches.append(Trial(str(experiment), detail, outcome.record(), "default", patched=True))
        seen += [worker["probe"]["operators"] for worker in outcome.workers_after]
    names = sorted(emulated_operators())
    return launches, [_summarise(name, [each[name] for each in seen]) for name in names]


def _summarise(name: str, by_worker: Sequence[Mapping[str, Any]]) -> Operator:
    calls = sum(each["calls"] for each in by_worker)
    error = max((each["error"] for each in by_worker), default=0.0)
    problem = next((anonymous(each["problem"]) for each in by_worker if each["problem"]), None)
    result = "differs" if problem or error > OPERATOR_TOLERANCE else "agrees"
    return Operator(name, result if calls else "not-compared", calls, error, problem)
