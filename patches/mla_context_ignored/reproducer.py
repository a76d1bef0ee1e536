"""The second prompt finds its first block in the prefix cache."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_ALIKE = [[Request(130, 2, story=1), Request(140, 2, story=1)]]
_BASE = tiny("deepseek_v3", dtype="bfloat16", requests=_ALIKE, quick=True)
_RING = {"ascend_scheduler_config": {"enabled": True}, "chunked_prefill_for_mla": True}

CASES = [
    Case(_BASE.but(options={"additional-config": _RING}), releases="<0.12"),
    Case(_BASE.but(options={"enable-chunked-prefill": False}), releases=">=0.12"),
]
