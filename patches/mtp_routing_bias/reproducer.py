"""A constant added to the bias changes no choice of the model's, but rounding it does."""

from dataclasses import replace

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.launch.shaped import Shaped

_MTP = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp")
assert isinstance(_MTP.checkpoint, Shaped)
_BIASED = replace(_MTP.launch, checkpoint=replace(_MTP.checkpoint, bias_offset=128))

CASES = [Case(replace(_MTP, launch=_BIASED), "wrong-drafts", masked=True)]
