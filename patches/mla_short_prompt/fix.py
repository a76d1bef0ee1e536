"""Upstream: MLA decodes a prompt of a few tokens, but in some states in a layout for one token.
Right: all that is no longer than a token and its drafts takes the layout for several.
Fix: call such a step a chunked prefill. For MLA the states differ in nothing else.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_WITH_MLA_AND_DRAFTS = Switch()


@before("runner.load_model")
def notice_drafts(runner: Any) -> None:
    if runner.speculative_config and runner.model_config.use_mla and not runner.use_sparse:
        _WITH_MLA_AND_DRAFTS.turn_on()


@before("runner.initialize_kv_cache", releases="==0.11.0", when=_WITH_MLA_AND_DRAFTS)
def name_the_threshold(runner: Any) -> None:
    runner.decode_threshold = runner.decode_token_per_req


@wraps("runner._build_attn_state", when=_WITH_MLA_AND_DRAFTS)
def allow_several_tokens(
    original: Function, runner: Any, requests: int, tokens: Any, without_drafts: Any
) -> Any:
    state = original(runner, requests, tokens, without_drafts)
    is_prefill = state.name in ("PrefillNoCache", "PrefillCacheHit")
    if is_prefill and ((tokens > 1) & (tokens <= runner.decode_threshold)).any():
        return type(state).ChunkedPrefill
    return state
