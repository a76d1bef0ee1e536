"""The planner's side: the same load and placement give the same plan in every rank's planner."""

from __future__ import annotations

import functools
import hashlib
import random
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from vllm_ascend_patches.runtime.hooks import Function, replaces, wraps
from vllm_ascend_patches.runtime.state import State

DIGEST = "plan_digest"  # a key of the dictionary that a rank shares with its planner
_CYCLE = State[int](__name__, "cycle")  # on the planner
_FLASHLB = 3


@wraps("eplb_planner.do_update")
def plan_reproducibly(original: Function, worker: Any) -> Any:
    cycle = (_CYCLE.get(worker) or 0) + 1
    _CYCLE.set(worker, cycle)
    random.seed(cycle)
    np.random.seed(cycle)
    if worker.policy_type == _FLASHLB:
        _numba_seeder()(cycle)
    # Makes it read the placement in force, which is not its last plan if the ranks dropped that.
    worker.old_expert_maps = None
    plan = original(worker)
    placement = repr(worker.old_expert_maps.tolist())
    worker.shared_dict[DIGEST] = hashlib.sha256(placement.encode()).hexdigest()
    return plan


@functools.cache
def _numba_seeder() -> Any:
    """Compiled code draws from a generator of its own, which only compiled code can seed."""
    import numba  # type: ignore[import-untyped]

    def seed(value: int) -> None:
        np.random.seed(value)

    return numba.njit(seed)


@replaces("eplb_planner.compose_expert_update_info_bipartite", releases="<0.18")
def spread_sends(
    worker: Any, updated_expert_maps_org: Any, current_expert_maps_org: Any
) -> Iterator[Any]:
    """Each expert comes from the holder that has the fewest to send so far.

    The original's matching follows the order of a set of strings, so it differs between processes.
    """
    for layer, (new, old) in enumerate(zip(updated_expert_maps_org, current_expert_maps_org)):
        sends: dict[int, list[tuple[int, int]]] = {}
        receives: dict[int, list[tuple[int, int]]] = {}
        sent: Counter[int] = Counter()
        for receiver, expert in ((old == -1) & (new != -1)).nonzero().tolist():
            holders = (old[:, expert] != -1).nonzero().flatten().tolist()
            sender = min(holders, key=sent.__getitem__)
            sent[sender] += 1
            sends.setdefault(sender, []).append((receiver, expert))
            receives.setdefault(receiver, []).append((sender, expert))
        yield sends, receives, new, layer
