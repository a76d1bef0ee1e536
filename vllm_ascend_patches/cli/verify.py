"""`vllm-ascend-patches verify`"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vllm_ascend_patches.cli import lab_reports
from vllm_ascend_patches.cli.emulate import become
from vllm_ascend_patches.cli.output import as_json, emit, stdout_as_stderr
from vllm_ascend_patches.emulator.launch import SOC_VARIABLE
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.device.hardware import Devices, find_devices
from vllm_ascend_patches.lab.device.report import examine
from vllm_ascend_patches.lab.scratch import scratch
from vllm_ascend_patches.lab.sweep.driver import Choice, run_sweep
from vllm_ascend_patches.lab.verification import Verified, verify
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.diagnosis import Decision, State
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import Plan, make_plan
from vllm_ascend_patches.plan.selection import find_id
from vllm_ascend_patches.variables import STRICT_VARIABLE, VARIABLE


@dataclass(frozen=True)
class _Emulated:
    patches: Sequence[Verified]
    emulated: bool = True


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    plan = make_plan(Catalog(), find_current(), {VARIABLE: "all"})
    ids = dict.fromkeys(find_id(typed, plan.decisions) for typed in args.ids)
    devices = find_devices() if args.device == "npu" else None
    if plan.installation.missing:
        raise InputError(
            f"verify runs the installed {' and '.join(plan.installation.missing)}, and finds none. "
            "Run it in the server's image, or in a stack that scripts/stack has built."
        )
    needed = [name for name, each in sorted(plan.decisions.items()) if not each.state.is_unneeded]
    decisions = [plan.decisions[name] for name in ids or needed]
    for variable in (STRICT_VARIABLE, "VLLM_PLUGINS"):  # each run sets its own selection
        os.environ.pop(variable, None)
    if devices:
        return _on_devices(args, plan, decisions, devices)
    has_work = args.sweep or any(each.state is State.ACTIVE for each in decisions)
    if has_work and SOC_VARIABLE not in os.environ:
        become([sys.executable, "-m", "vllm_ascend_patches", *args.argv], "a2")
    if args.sweep:
        return _sweep(args, plan)
    with scratch(), stdout_as_stderr():
        result = _Emulated([verify(decision) for decision in decisions])
    emit(result, args.json, lambda result: lab_reports.reproducers(result.patches, emulated=True))
    return int(any(each.is_a_finding for each in result.patches))


def _sweep(args: argparse.Namespace, plan: Plan) -> int:
    choice = Choice(args.filter or (), args.sample, args.seed, args.leave_one_out)
    with scratch(), stdout_as_stderr():
        report = run_sweep(plan, args.results, choice)
    emit(report, args.json, lab_reports.sweep)
    return int(report.is_a_finding)


def _on_devices(
    args: argparse.Namespace, plan: Plan, decisions: Sequence[Decision], devices: Devices
) -> int:
    file = args.results or Path(time.strftime("npu-report-%Y%m%d-%H%M%S.json"))
    if file.exists() or not os.access(file.parent, os.W_OK):
        raise InputError(f"{file} exists already, or cannot be written. Name another in --results.")
    with scratch(), stdout_as_stderr():
        report = examine(devices, plan.installation.versions, decisions)
    file.write_text(as_json(report) + "\n")
    emit(report, args.json, lab_reports.devices)
    print(f"Wrote {file}, which can be attached to an issue.", file=sys.stderr)
    return int(report.is_a_finding)


def _check_flags(args: argparse.Namespace) -> None:
    if args.sweep and (args.ids or args.device == "npu"):
        raise InputError("--sweep takes no patch id and no device. Choose its cases with --filter.")
    if not args.sweep and (args.filter or args.sample or args.leave_one_out):
        raise InputError("--filter, --sample and --leave-one-out need --sweep.")
    if args.results and not args.sweep and args.device != "npu":
        raise InputError("--results needs --sweep or --device npu. Otherwise redirect --json.")
    if args.sample is not None and args.sample < 1:
        raise InputError(f"--sample must be 1 or more, not {args.sample}.")
