"""One prompt is longer than the step that the launch asks for."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_OPTIONS = {
    "additional-config": {"ascend_scheduler_config": {"enabled": True}},
    "max-num-batched-tokens": 32,
}
_SHORT_STEP = tiny("deepseek_v3", dtype="bfloat16").but(
    requests=[[Request(5, 3), Request(50, 3)]], options=_OPTIONS
)

CASES = [Case(_SHORT_STEP, "crash", "without chunked prefill")]
