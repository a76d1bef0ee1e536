"""Upstream: attention passes the sliding window as pre_tokens, the tokens before the query's own.
Right: a window includes the query's own token, so there is one less before it.
Fix: keep that number in the back end, which only hands it to the operator.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_ATTENTION = "vllm_ascend.attention.attention_v1"
_WITH_SINKS = Switch()


@after(f"{_ATTENTION}:AscendAttentionBackendImpl.__init__", releases=">=0.23")
def count_the_tokens_before(attention: Any) -> None:
    if attention.sliding_window:
        attention.sliding_window -= 1


@after(f"{_ATTENTION}:AscendAttentionBackendImpl.__init__", releases="<0.23")
def count_them_with_sinks(attention: Any) -> None:
    """Without sinks this release ignores the window, which sliding-window-ignored mends."""
    if attention.sliding_window and attention.sinks is not None:
        count_the_tokens_before(attention)
        _WITH_SINKS.turn_on()


@wraps(f"{_ATTENTION}:AscendAttentionMetadataBuilder.build", releases="<0.23", when=_WITH_SINKS)
def hand_over_the_triangle(original: Function, *args: Any, **kwargs: Any) -> Any:
    """The operator cuts its band out of the causal mask."""
    step = original(*args, **kwargs)
    step.swa_mask = step.attn_mask
    return step
