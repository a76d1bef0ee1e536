"""Upstream: MLA and the MoE block check drafts as a prefill, but the rank announces a decode.
Right: all DP ranks enter the collectives of a prefill, or none does.
Fix: announce a prefill where a request has more than one token.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_WITH_DRAFTS = Switch()


@before("runner.load_model")
def notice_drafts(runner: Any) -> None:
    if runner.speculative_config and runner.model_config.use_mla:
        _WITH_DRAFTS.turn_on()


@wraps("runner._get_forward_metadata_across_dp", when=_WITH_DRAFTS)
def announce_drafts(original: Function, runner: Any, tokens: int, with_prefill: bool) -> Any:
    """An idle rank announces one token."""
    return original(runner, tokens, with_prefill or tokens > max(1, runner.input_batch.num_reqs))
