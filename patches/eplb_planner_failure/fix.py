"""The ranks' side: a plan is carried out only if every rank has it, and has the same one."""

from __future__ import annotations

import itertools
import threading
import time
from typing import Any

import torch.distributed as dist

from vllm_ascend_patches.eplb import planner_process
from vllm_ascend_patches.runtime import log
from vllm_ascend_patches.runtime.overrides import Function, wraps

from . import fix_planner

# Well inside vLLM's own limit for a step, which is 300 s.
PLAN_TIMEOUT_SECONDS = 120
_NO_PLAN = "none"
_KEYS = "vllm_ascend_patches/eplb"
_UPDATOR = "vllm_ascend.eplb.eplb_updator:EplbUpdator"
_cycles = itertools.count()

spawned = wraps(planner_process.CONSTRUCTOR)(planner_process.carry_patches)
plan_reproducibly = fix_planner.plan_reproducibly
spread_sends = fix_planner.spread_sends


@wraps(f"{_UPDATOR}.wakeup_eplb_worker")
def remember_placement(original: Function, updator: Any) -> None:
    updator.placement_in_force = updator.shared_dict["expert_maps"]
    original(updator)


@wraps(f"{_UPDATOR}.take_update_info_from_eplb_process")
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
    updator.plan_dropped = reader.is_alive() or not updator.update_info_all
    if updator.plan_dropped:
        code = updator.process.exitcode
        fate = "gave no plan in time" if code is None else f"died with exit code {code}"
        log.warning(f"The EPLB planner of rank {updator.rank_id} {fate}.")
        updator.process.kill()


@wraps(f"{_UPDATOR}.forward_end")
def agree_on_plan(original: Function, updator: Any) -> None:
    # No earlier: an idle DP rank takes its plan after the forward pass, and a busy one before.
    if updator.get_update_info_flag():
        own = _NO_PLAN if updator.plan_dropped else updator.shared_dict[fix_planner.DIGEST]
        digests = _swap_with_all_ranks(updator, own)
        if _NO_PLAN in digests or len(set(digests)) > 1:
            _drop_plan(updator, digests)
    original(updator)


@wraps(f"{_UPDATOR}.update_expert_weight_flag")
def skip_window_without_plan(original: Function, updator: Any) -> bool:
    return original(updator) and not getattr(updator, "plan_dropped", False)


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
    updator.plan_dropped = True
    updator.shared_dict["expert_maps"] = updator.placement_in_force
    if _NO_PLAN in digests:
        updator.gate_eplb = True  # vllm-ascend's own switch for "this cycle is the last"
        updator.expert_map_record_path = None  # an earlier recording is better than this one
        cause = f"rank {digests.index(_NO_PLAN)} has lost its planner"
        until = "until the server is restarted"
    else:
        other = next(rank for rank, digest in enumerate(digests) if digest != digests[0])
        cause, until = f"the planners of ranks 0 and {other} disagree", "for this cycle"
    log.warning(f"EPLB keeps the old placement {until}: {cause}.")
