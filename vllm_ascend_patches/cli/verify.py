"""`vllm-ascend-patches verify`"""

from __future__ import annotations

import argparse
import os
import sys

from vllm_ascend_patches.cli import device, reproducers
from vllm_ascend_patches.cli.emulate import become
from vllm_ascend_patches.cli.output import emit, stdout_as_stderr
from vllm_ascend_patches.emulator.launch import SOC_VARIABLE
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.plan.selection import find_id
from vllm_ascend_patches.variables import STRICT_VARIABLE, VARIABLE
from vllm_ascend_patches.verify.hardware import find_devices


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    plan = make_plan(load_catalog(), find_current(), {VARIABLE: "all"})
    ids = dict.fromkeys(find_id(typed, plan.decisions) for typed in args.ids)
    devices = find_devices() if args.device == "npu" else None
    if plan.installation.missing:
        raise InputError(
            f"verify runs the installed {' and '.join(plan.installation.missing)}, and finds none. "
            "Run it in the server's image, or in a stack that scripts/stack has built."
        )
    needed = [each for each in plan.decisions.values() if not each.state.needless]
    decisions = [plan.decisions[name] for name in ids] or needed
    for variable in (STRICT_VARIABLE, "VLLM_PLUGINS"):  # each run sets its own selection
        os.environ.pop(variable, None)
    if devices:
        return device.run(args, plan, decisions, devices)
    has_work = args.sweep or any(each.state is State.ACTIVE for each in decisions)
    if has_work and SOC_VARIABLE not in os.environ:
        become([sys.executable, "-m", "vllm_ascend_patches", *args.argv], "a2")
    if args.sweep:
        from vllm_ascend_patches.cli import sweep  # imports torch

        return sweep.run(args)
    with stdout_as_stderr():
        results = [reproducers.verify(decision) for decision in decisions]
    emit({"emulated": True, "patches": results}, args.json, reproducers.render)
    return int(reproducers.any_failed(results))


def _check_flags(args: argparse.Namespace) -> None:
    if args.sweep and (args.ids or args.device == "npu"):
        raise InputError("--sweep takes no patch id and no device. Choose its cases with --filter.")
    if not args.sweep and (args.filter or args.sample or args.leave_one_out):
        raise InputError("--filter, --sample and --leave-one-out need --sweep.")
    if args.results and not args.sweep and args.device != "npu":
        raise InputError("--results needs --sweep or --device npu. Otherwise redirect --json.")
    if args.sample is not None and args.sample < 1:
        raise InputError(f"--sample must be 1 or more, not {args.sample}.")
