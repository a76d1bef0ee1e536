"""Upstream: a layerwise decode node asks for each answer's prefill by an id that no proxy knows.
Right: the connector carries one answer a request, and the client learns that at once.
Fix: the decode node rejects such a request, before any block is held.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after
from vllm_ascend_patches.transfer import handover_in, reject


@after("vllm.sampling_params:SamplingParams._verify_args")
def check_the_request(settings: Any) -> None:
    if settings.n > 1 and handover_in(settings).get("metaserver"):
        reject(
            "The layerwise connector gives one answer a request. Leave n out, and send a request "
            "for each answer."
        )
