"""Upstream: an idle DP rank makes up a request for each token of another rank's prefill.
Right: no step has more requests than --max-num-seqs. The graph's other rows are padding.
Fix: leave the further requests out.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("runner._build_dummy_attn_metadata")
def limit_the_requests(original: Function, runner: Any, *args: Any, **call: Any) -> Any:
    call["num_reqs"] = requests = min(call["num_reqs"], runner.max_num_reqs)
    call["num_scheduled_tokens"] = call["num_scheduled_tokens"][:requests]
    return original(runner, *args, **call)
