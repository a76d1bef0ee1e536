"""Upstream: each rank waits for its own planner for ever, and nothing compares the ranks' plans.
Right: a plan is carried out only if every rank has it, and has the same one.
Fix: wait while the planner lives, and compare digests. planner.py makes the plans agree.
"""

from __future__ import annotations

import itertools
import threading
import time
from typing import Any

import torch.distributed as dist

from vllm_ascend_patches.eplb import planner_process  # noqa: F401  (for its hook)
from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.hooks import Function, before, wraps
from vllm_ascend_patches.runtime.state import State

from . import planner

# Well inside vLLM's own limit for a step, which is 300 s.
PLAN_TIMEOUT_SECONDS = 120
_NO_PLAN = "none"
_KEYS = "vllm_ascend_patches/eplb"
_cycles = itertools.count()

# On the updator:
_PLACEMENT_IN_FORCE = State[Any](__name__, "placement_in_force")
_PLAN_IS_DROPPED = State[bool](__name__, "plan_is_dropped")


@before("eplb_updator.wakeup_eplb_worker")
def remember_placement(updator: Any) -> None:
    _PLACEMENT_IN_FORCE.set(updator, updator.shared_dict["expert_maps"])


@wraps("eplb_updator.forward_before", releases=">=0.18")
def wait_before_the_step(original: Function, updator: Any) -> None:
    """In the step in which the original takes a plan, it does nothing else."""
    if updator.get_update_info_flag():
        wait_while_planner_lives(original, updator)
    else:
        original(updator)


@wraps("eplb_updator.take_update_info_from_eplb_process", releases="<0.18")
def wait_while_planner_lives(original: Function, updator: Any) -> None:
    if not updator.get_update_info_flag():
        return
    updator.update_info_all = []
    # In a thread, since half a message from a killed planner blocks a read despite any timeout.
    reader = threading.Thread(target=original, args=[updator], daemon=True)
    reader.start()
    deadline = time.monotonic() + PLAN_TIMEOUT_SECONDS
    while reader.is_alive() and updator.process.is_alive() and time.monotonic() < deadline:
        reader.join(0.1)
    _PLAN_IS_DROPPED.set(updator, reader.is_alive() or not updator.update_info_all)
    if _PLAN_IS_DROPPED.get(updator):
        code = updator.process.exitcode
        fate = "gave no plan in time" if code is None else f"died with exit code {code}"
        log.warning(f"The EPLB planner of rank {updator.rank_id} {fate}.")
        updator.process.kill()


@before("eplb_updator.forward_end", releases="<0.23")
def agree_on_plan(updator: Any) -> None:
    # No earlier: an idle DP rank takes its plan after the forward pass, and a busy one before.
    if updator.get_update_info_flag():
        own = _NO_PLAN if _PLAN_IS_DROPPED.get(updator) else updator.shared_dict[planner.DIGEST]
        digests = _swap_with_all_ranks(updator, own)
        if _NO_PLAN in digests or len(set(digests)) > 1:
            _drop_plan(updator, digests)


@before("eplb_updator.forward_end", releases=">=0.23")
def agree_within_the_stage(updator: Any) -> None:
    """Each pipeline stage has a plan of its own. This waits for the hosts alone."""
    if updator.get_update_info_flag():
        own = _NO_PLAN if _PLAN_IS_DROPPED.get(updator) else updator.shared_dict[planner.DIGEST]
        group = updator.comm_group
        digests = [_NO_PLAN] * group.world_size
        dist.all_gather_object(digests, own, group.cpu_group)
        if _NO_PLAN in digests or len(set(digests)) > 1:
            _drop_plan(updator, digests)


@wraps("eplb_updator.update_expert_weight_flag")
def skip_window_without_plan(original: Function, updator: Any) -> bool:
    return original(updator) and not _PLAN_IS_DROPPED.get(updator)


def _swap_with_all_ranks(updator: Any, digest: str) -> list[str]:
    """Through torch's store, so that the step gains no collective and waits for no device."""
    store: Any = dist.distributed_c10d._get_default_store()
    cycle = next(_cycles)
    store.set(f"{_KEYS}/{cycle}/{updator.rank_id}", digest)
    digests = store.multi_get([f"{_KEYS}/{cycle}/{rank}" for rank in range(dist.get_world_size())])
    # Every rank has written this cycle's key, so all are done with the last one's.
    store.delete_key(f"{_KEYS}/{cycle - 1}/{updator.rank_id}")
    return [each.decode() for each in digests]


def _drop_plan(updator: Any, digests: list[str]) -> None:
    _PLAN_IS_DROPPED.set(updator, True)
    updator.shared_dict["expert_maps"] = _PLACEMENT_IN_FORCE.get(updator)
    if _NO_PLAN in digests:
        updator.gate_eplb = True  # vllm-ascend's own switch for "this cycle is the last"
        updator.expert_map_record_path = None  # an earlier recording is better than this one
        cause = f"rank {digests.index(_NO_PLAN)} has lost its planner"
        until = "until the server is restarted"
    else:
        other = next(rank for rank, digest in enumerate(digests) if digest != digests[0])
        cause, until = f"the planners of ranks 0 and {other} disagree", "for this cycle"
    log.warning(f"EPLB keeps the old placement {until}: {cause}.")
