"""The profile run meets it."""

from vllm_ascend_patches.verify.case import Case, Launch, Request

_LAUNCH = Launch(
    "deepseek_v3",
    expert_parallel=True,
    dtype="float16",
    requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]],
)

CASES = [Case(_LAUNCH, "crash", "final_hidden_states")]
