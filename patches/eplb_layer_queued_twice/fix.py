"""Upstream: the planner queues a layer twice if it does not change.
Right: one update per layer, as a cycle has one step per layer. Otherwise the last ones are lost.
Fix: keep one update for each layer.
"""

from collections.abc import Iterator
from typing import Any

from vllm_ascend_patches.eplb import planner_process  # noqa: F401  (for its hook)
from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("eplb_planner.compose_expert_update_info_greedy")
@wraps("eplb_planner.compose_expert_update_info_bipartite", releases="<0.18")
def update_each_layer_once(original: Function, *args: Any, **kwargs: Any) -> Iterator[Any]:
    # An update ends with its layer's id.
    yield from {update[-1]: update for update in original(*args, **kwargs)}.values()
