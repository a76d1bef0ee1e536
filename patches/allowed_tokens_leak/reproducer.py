"""Two requests end, and the restricted one moves up. A step later, a plain one gets its row."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_RESTRICTED = Request(5, 12, {"allowed_token_ids": [3, 4, 5]})
_WAVE = [Request(5, 2), Request(5, 2), _RESTRICTED, Request(40), Request(5, 3)]
# With the last flag, 0.10.2 keeps vLLM's scheduler, which splits prompts.
_OPTIONS = {"max-num-seqs": 3, "max-num-batched-tokens": 32, "scheduling-policy": "priority"}

CASES = [Case(served("qwen3", [_WAVE], options=_OPTIONS, quick=True))]
