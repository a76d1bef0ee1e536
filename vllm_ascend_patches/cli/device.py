"""`vllm-ascend-patches verify --device npu`"""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vllm_ascend_patches import __version__
from vllm_ascend_patches.cli import reproducers
from vllm_ascend_patches.cli.output import Report, emit, paragraph, stdout_as_stderr, table
from vllm_ascend_patches.emulator.launch import LOOPBACK, SOC_VARIABLE
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.diagnosis import Decision
from vllm_ascend_patches.plan.planner import Plan
from vllm_ascend_patches.verify.case import Case, Launch, Request
from vllm_ascend_patches.verify.hardware import Devices, anonymous, at_full_size, lacking

# A few times bfloat16's rounding, and two steps of int8.
_OPERATOR_TOLERANCE = 0.02
_SHADOWED = Launch(
    "qwen3_moe",
    dtype="bfloat16",
    requests=[[Request(11, 3)]],
    probe="vllm_ascend_patches.verify.shadow:probe",
)
OPERATOR_LAUNCHES = [
    _SHADOWED,
    replace(_SHADOWED, model="deepseek_v3", w8a8=True),
    replace(_SHADOWED, tp=2, expert_parallel=True),
    replace(_SHADOWED, tp=2, expert_parallel=True, w8a8=True),
]


def run(
    args: argparse.Namespace, plan: Plan, decisions: Sequence[Decision], devices: Devices
) -> int:
    file = args.results or Path(time.strftime("npu-report-%Y%m%d-%H%M%S.json"))
    if file.exists() or not os.access(file.parent, os.W_OK):
        raise InputError(f"{file} exists already, or cannot be written. Name another in --results.")
    os.environ.update({**LOOPBACK, **os.environ})

    def fit(case: Case) -> Case | str:
        # Only the emulator can tell which exchange ran, or in which collective a rank hangs.
        launch = at_full_size(case.launch, devices.soc)
        return lacking(case.launch, devices) or replace(
            case, launch=launch, exchange=None, saying=""
        )

    with stdout_as_stderr():
        operators = _compare_operators(devices)
        patches = [reproducers.verify(decision, fit) for decision in decisions]
    report = {
        "emulated": SOC_VARIABLE in os.environ,
        "version": __version__,
        "installed": dict(plan.installation.versions),
        "devices": devices._asdict(),
        **_anonymous({**operators, "patches": patches}),
    }
    file.write_text(json.dumps({"schema": 1, **report}, indent=1) + "\n")
    emit(report, args.json, _render)
    print(f"Wrote {file}, which can be attached to an issue.", file=sys.stderr)
    differs = any(each["result"] == "differs" for each in operators["operators"])
    is_wrong = any(each["verdict"] not in ("right", "skipped") for each in operators["launches"])
    return int(differs or is_wrong or reproducers.any_failed(patches))


def _compare_operators(devices: Devices) -> Report:
    from vllm_ascend_patches.verify.runner import run as launch_engine
    from vllm_ascend_patches.verify.shadow import emulated_operators

    launches, seen = [], []
    for tiny in OPERATOR_LAUNCHES:
        launch = at_full_size(tiny, devices.soc)
        print(f"operators: {launch}", file=sys.stderr)
        if reason := lacking(launch, devices):
            launches.append({"case": str(launch), "verdict": "skipped", "detail": reason})
            continue
        outcome = launch_engine(launch, "default")
        launches.append({"case": str(launch), "verdict": outcome.verdict, "detail": outcome.detail})
        seen += [worker["probe"]["operators"] for worker in outcome.workers_after]
    rows = [
        _summarise(name, [each[name] for each in seen]) for name in sorted(emulated_operators())
    ]
    return {"launches": launches, "operators": rows}


def _summarise(name: str, records: Sequence[Report]) -> Report:
    calls = sum(each["calls"] for each in records)
    error = max((each["error"] for each in records), default=0.0)
    problem = next(filter(None, (each["problem"] for each in records)), None)
    result = "differs" if problem or error > _OPERATOR_TOLERANCE else "agrees"
    result = result if calls else "not-compared"
    return {"name": name, "result": result, "calls": calls, "error": error, "problem": problem}


def _anonymous(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _anonymous(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_anonymous(each) for each in value]
    return anonymous(value) if value and key in ("detail", "problem", "reason") else value


def _render(report: Report) -> None:
    table([[each["case"], each["verdict"], each["detail"]] for each in report["launches"]])
    table(
        [
            [op["name"], op["result"], op["problem"] or f"{op['error']:.2g}" * bool(op["calls"])]
            for op in report["operators"]
        ],
        header=["OPERATOR", "RESULT", "RELATIVE ERROR"],
    )
    reproducers.render(report)
    if not report["emulated"]:
        paragraph(f"These runs were made on {report['devices']['name']}.")
