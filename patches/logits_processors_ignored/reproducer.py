"""One request for each of the three."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_WAVE = [
    Request(5, 3).asking(logit_bias={"7": 20}),
    Request(9).asking(temperature=1, min_p=0.9),
    Request(7).asking(min_tokens=5, stop_token_ids=list(range(200))),
]

CASES = [Case(served("qwen3", [_WAVE], quick=True))]
