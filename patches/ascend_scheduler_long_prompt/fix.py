"""Upstream: its own scheduler drops a request that no step can hold, and tells nobody.
Right: each request gets an answer.
Fix: reject it where that is known beforehand. Otherwise end it for its length, as V0 does.
"""

from collections.abc import Mapping
from typing import Any

from vllm_ascend_patches.endings import tell_the_client
from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.v1.engine.processor:Processor._validate_model_input")
def check_length(
    original: Function, processor: Any, prompt: Mapping[str, Any], *args: Any, **kwargs: Any
) -> None:
    original(processor, prompt, *args, **kwargs)
    config = processor.vllm_config
    step, length = config.scheduler_config.max_num_batched_tokens, len(prompt["prompt_token_ids"])
    # Tokens that come from the prefix cache or from a prefill node do not count.
    may_get_some = config.cache_config.enable_prefix_caching or config.kv_transfer_config
    if length > step and not config.scheduler_config.chunked_prefill_enabled and not may_get_some:
        raise ValueError(
            f"The prompt has {length} tokens, but this server takes at most {step} in a prompt. "
            "Shorten it, or raise the server's --max-num-batched-tokens."
        )


@wraps("vllm_ascend.core.scheduler:AscendScheduler.update_from_output")
def end_the_dropped(original: Function, scheduler: Any, scheduler_output: Any, *args: Any) -> Any:
    ended = filter(None, map(scheduler.requests.get, scheduler_output.finished_req_ids))
    dropped = [each for each in ended if each.status.name == "FINISHED_IGNORED"]
    for request in dropped:
        scheduler._free_request(request)
    by_client = original(scheduler, scheduler_output, *args)
    for request in dropped:
        tell_the_client(by_client, request, "LENGTH")
    return by_client
