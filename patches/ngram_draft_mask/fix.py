"""Upstream: a step that only checks drafts gets no mask, and then runs chunked prefill's operator.
Right: a request's drafts attend causally, as a chunk of its prompt does.
Fix: give such a step chunked prefill's mask. MLA makes its own.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_WITH_DRAFTS = Switch()


@before("runner.load_model")
def notice_drafts(runner: Any) -> None:
    if runner.speculative_config and not runner.model_config.use_mla:
        _WITH_DRAFTS.turn_on()


@wraps("runner._make_attention_mask", when=_WITH_DRAFTS)
def mask_drafts(original: Function, runner: Any, *, attn_state: Any, **lengths: Any) -> Any:
    states = type(attn_state)
    like = states.ChunkedPrefill if attn_state is states.SpecDecoding else attn_state
    return original(runner, attn_state=like, **lengths)


@wraps("runner._update_states", releases="<0.10", when=_WITH_DRAFTS)
def store_drafts(original: Function, runner: Any, scheduler_output: Any) -> None:
    """The last stage leaves them out, and so would check what happens to lie in their place."""
    original(runner, scheduler_output)
    batch = runner.input_batch
    for request, drafts in scheduler_output.scheduled_spec_decode_tokens.items():
        row = batch.req_id_to_index[request]
        start = batch.num_tokens_no_spec[row]
        batch.token_ids_cpu[row, start : start + len(drafts)] = drafts
        batch.num_tokens[row] = start + len(drafts)
