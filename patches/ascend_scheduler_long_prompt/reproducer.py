"""The second prompt is longer than a step, and shorter than the context."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_OPTIONS = {
    "additional-config": {"ascend_scheduler_config": {"enabled": True}},
    "max-num-batched-tokens": 32,
    "enable-prefix-caching": False,
}
_WAVES = [[Request(5, 2)], [Request(50, 2, is_invalid=True)], [Request(32, 2)]]

CASES = [Case(served("qwen3", _WAVES, options=_OPTIONS), "hang", "no answer")]
