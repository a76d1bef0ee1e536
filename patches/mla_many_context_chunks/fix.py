"""Upstream: MLA joins any number of context chunks in one call of `npu_attention_update`.
Right: that operator takes 16 parts at most.
Fix: join the first 16 into one part, until few enough are left.
"""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_MOST_PARTS = 16
_WITH_LOG_SUM = 1  # the update type that returns the joined part's log-sum too
_WITH_MLA = Switch()


@after("vllm_ascend.attention.mla_v1:AscendMLAImpl.__init__")
def notice_mla(attention: Any) -> None:
    _WITH_MLA.turn_on()


@wraps("torch_npu:npu_attention_update", when=_WITH_MLA)
def join_in_steps(
    original: Function, log_sums: Sequence[Tensor], outputs: Sequence[Tensor], update_type: int
) -> Any:
    while len(outputs) > _MOST_PARTS:
        output, log_sum = original(log_sums[:_MOST_PARTS], outputs[:_MOST_PARTS], _WITH_LOG_SUM)
        log_sums, outputs = (log_sum, *log_sums[_MOST_PARTS:]), (output, *outputs[_MOST_PARTS:])
    return original(log_sums, outputs, update_type)
