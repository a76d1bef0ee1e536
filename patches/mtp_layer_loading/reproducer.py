"""A constant added to the bias changes no choice of the model's, but rounding it does."""

from dataclasses import replace

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_MTP = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp")
_CHECKPOINT = replace(_MTP.checkpoint, bias_offset=128)  # type: ignore[arg-type]
_BIASED = replace(_MTP.launch, checkpoint=_CHECKPOINT)

CASES = [Case(replace(_MTP, launch=_BIASED), "wrong-drafts", masked=True)]
