"""Upstream: the runner hands vLLM's method the scheduler's whole output.
Right: that method takes the number of tokens that each request has in this step.
Fix: hand it those.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("runner._get_prompt_logprobs_dict")
def pass_token_counts(original: Function, runner: Any, states: Any, scheduler_output: Any) -> Any:
    return original(runner, states, scheduler_output.num_scheduled_tokens)
