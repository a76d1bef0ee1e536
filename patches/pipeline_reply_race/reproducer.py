"""The prompts do not fit into one step, so two steps stay in flight. Each token is a new race."""

from vllm_ascend_patches.verify.case import Case, Launch, Request

_LAUNCH = Launch(
    "mixtral",
    pp=2,
    dtype="float16",
    requests=[[Request(16, 40), Request(16, 40)], [Request(5, 2)]],
    engine_args={"max_num_batched_tokens": 16, "enable_chunked_prefill": True},
)

CASES = [Case(_LAUNCH, "crash", "NoneType", hidden=True)]
