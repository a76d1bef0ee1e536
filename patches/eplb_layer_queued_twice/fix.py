"""A plan has one update a layer, as the update window has one step a layer."""

from collections.abc import Iterator
from typing import Any

from vllm_ascend_patches.eplb import planner_process
from vllm_ascend_patches.runtime.overrides import Function, wraps

_WORKER = "vllm_ascend.eplb.core.eplb_worker:EplbWorker"


def _once_a_layer(original: Function, *args: Any, **kwargs: Any) -> Iterator[Any]:
    # An update ends with its layer's id.
    yield from {update[-1]: update for update in original(*args, **kwargs)}.values()


greedy = wraps(f"{_WORKER}.compose_expert_update_info_greedy")(_once_a_layer)
bipartite = wraps(f"{_WORKER}.compose_expert_update_info_bipartite")(_once_a_layer)
spawned = wraps(planner_process.CONSTRUCTOR)(planner_process.carry_patches)
