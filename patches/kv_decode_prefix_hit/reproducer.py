"""The first prompts of two waves start alike."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PAIR = in_mode("deepseek_v2 1 1 1 - a2 eager bfloat16 decode-for-1x1-mooncake")

CASES = [Case(_PAIR, "crash", "num_computed_tokens == 0|status 500")]
