"""A2 takes MC2 from 16 ranks on."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch, Request

_MANY = {"num_experts": 400, "num_hidden_layers": 1}
_LAUNCH = Launch(
    "olmoe",
    tp=16,
    expert_parallel=True,
    dtype="float16",
    config=_MANY,
    requests=[[Request(5, 2)]],
    quick=True,
)

_LONG = replace(
    _LAUNCH, config={"num_hidden_layers": 1}, engine_args={"max_num_batched_tokens": 257 * 16}
)

CASES = [
    Case(_LAUNCH, "crash", "at most 24 experts"),
    Case(_LONG, "crash", "tokens must be from 1 to 256", releases=["0.10.2"]),
]
