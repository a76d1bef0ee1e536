"""MTP in full graphs. The emulator builds no static kernels, but the layer does not know that."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ROW = "deepseek_v3 1 1 1 - a2 graph bfloat16 mtp full-decode static-kernel"

CASES = [Case(in_mode(_ROW), "crash", "has no len", masked=True)]
