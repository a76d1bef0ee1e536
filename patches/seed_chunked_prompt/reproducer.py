"""A seeded request whose prompt takes three steps."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_WAVES = [[Request(40).asking(temperature=1, seed=1)]]
# With the second flag, 0.10.2 keeps vLLM's scheduler, which splits prompts.
_OPTIONS = {"max-num-batched-tokens": 16, "scheduling-policy": "priority"}

CASES = [Case(served("qwen3", _WAVES, options=_OPTIONS))]
