"""Trinity-Mini, in its published shape."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.published import CONFIGS, as_published

_TRINITY = as_published(tiny("qwen3_moe", dtype="bfloat16"), CONFIGS["afmoe"])
CASES = [Case(_TRINITY, fails_as="crash", saying="not subscriptable")]
