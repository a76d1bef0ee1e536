"""Upstream: the runner puts the finished log-probabilities where each request's first row belongs.
Right: they are the step's log-probabilities.
Fix: take them out again.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps

_WITH_DRAFTS = Switch()


@before("runner.load_model")
def notice_drafts(runner: Any) -> None:
    if runner.speculative_config and not runner.use_async_scheduling:
        _WITH_DRAFTS.turn_on()


@wraps("runner._bookkeeping_sync", when=_WITH_DRAFTS)
def unpack_logprobs(original: Function, *args: Any, **kwargs: Any) -> Any:
    logprobs, *others = original(*args, **kwargs)
    if logprobs is not None and isinstance(logprobs.cu_num_generated_tokens, type(logprobs)):
        logprobs = logprobs.cu_num_generated_tokens
    return logprobs, *others
