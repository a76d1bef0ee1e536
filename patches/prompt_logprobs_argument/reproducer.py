"""One request that asks for its prompt's log-probabilities."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_WAVES = [[Request(9).asking(prompt_logprobs=2)]]

CASES = [Case(served("qwen3", _WAVES), "crash", "no attribute 'get'")]
