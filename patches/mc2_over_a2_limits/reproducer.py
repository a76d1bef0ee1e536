"""A2 takes MC2 from 16 ranks on."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_MANY = {"num_experts": 400, "num_hidden_layers": 1}
_BASE = tiny(
    "olmoe",
    tp=16,
    expert_parallel=True,
    dtype="float16",
    config=_MANY,
    requests=[[Request(5, 2)]],
    quick=True,
)

_LONG = _BASE.but(config={"num_hidden_layers": 1}, options={"max-num-batched-tokens": 257 * 16})

CASES = [
    Case(_BASE, "crash", "at most 24 experts"),
    Case(_LONG, "crash", "tokens must be from 1 to 256", releases="==0.10.2"),
]
