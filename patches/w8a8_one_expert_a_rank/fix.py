"""Upstream: after all-to-all, a rank with one expert returns its int8 rows without their scales.
Right: each int8 row needs its scale.
Fix: hand the scales on as they came, since the rows keep their order.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_DISPATCHER = "token_dispatchers:TokenDispatcherWithAll2AllV"
_WITH_ONE_EXPERT = Switch()


@after(f"{_DISPATCHER}.__init__")
def notice_one_expert(dispatcher: Any) -> None:
    if dispatcher.num_local_experts == 1:
        _WITH_ONE_EXPERT.turn_on()


@wraps(f"{_DISPATCHER}._dispatch_postprocess", when=_WITH_ONE_EXPERT)
def keep_scales(original: Function, dispatcher: Any, rows: Any, scales: Any = None) -> Any:
    rows, sorted_scales = original(dispatcher, rows, scales)
    return rows, scales if dispatcher.num_local_experts == 1 else sorted_scales
