"""Upstream: stages before the last store each new token, but do not count it.
Right: when a request moves within the batch, all of its tokens must move.
Fix: before the batch closes a gap, bring the counts up to date.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Switch, before

_IN_A_PIPELINE = Switch()


@before("runner.load_model")
def notice_pipeline(runner: Any) -> None:
    if runner.parallel_config.pipeline_parallel_size > 1:
        _IN_A_PIPELINE.turn_on()


@before("input_batch.condense", releases="<0.18", when=_IN_A_PIPELINE)
def count_new_tokens(batch: Any) -> None:
    """The count without speculative tokens is kept up to date. Both are on the host."""
    batch.num_tokens[:] = batch.num_tokens.clip(min=batch.num_tokens_no_spec)


@before("input_batch.condense", releases=">=0.18", when=_IN_A_PIPELINE)
def count_the_whole_prompt(batch: Any) -> None:
    """These stages count only the tokens that have run. Async scheduling sends no others again."""
    from vllm.distributed import get_pp_group

    if not get_pp_group().is_last_rank:
        for row in batch.req_id_to_index.values():
            known = batch.num_prompt_tokens[row] + len(batch.req_output_token_ids[row])
            batch.num_tokens_no_spec[row] = min(known, batch.max_model_len)
