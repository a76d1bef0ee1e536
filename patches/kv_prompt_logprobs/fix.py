"""Upstream: a decode node returns unwritten memory as the log-probabilities of a prompt.
Right: it has not computed the prompt, and no connector hands those values over.
Fix: the first node that sees such a request rejects it, before any block is held.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after
from vllm_ascend_patches.transfer import handover_in, reject


@after("vllm.sampling_params:SamplingParams._verify_args")
def check_the_request(settings: Any) -> None:
    handover = handover_in(settings)
    is_split = handover.get("do_remote_prefill") or handover.get("do_remote_decode")
    if is_split and settings.prompt_logprobs is not None:
        reject(
            "A decode node has no log-probabilities of the prompt. Leave prompt_logprobs and echo "
            "out, or send this request to a prefill node directly."
        )
