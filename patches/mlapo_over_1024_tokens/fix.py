"""Upstream: with MLAPO, every step without a prefill takes the fused operator.
Right: that operator takes at most 1024 tokens.
Fix: a longer step takes the separate operators, as a step with a prefill does.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_ATTENTION = "vllm_ascend.attention.mla_v1:AscendMLAImpl"
_MOST_TOKENS = 1024
_WITH_MLAPO = Switch()


@after(f"{_ATTENTION}._process_weights_for_fused_mlapo")
def notice_mlapo(attention: Any) -> None:
    _WITH_MLAPO.turn_on()


@wraps(f"{_ATTENTION}._mla_decode_preprocess", when=_WITH_MLAPO)
def spare_long_steps(original: Function, attention: Any, rows: Any, cache: Any, step: Any) -> Any:
    if step.num_decode_tokens <= _MOST_TOKENS:
        return original(attention, rows, cache, step)
    # The rows are gathered already, and only a prefill needs the layer's name.
    return attention._mla_preprocess(None, rows, cache, step, need_gather_q_kv=False)
