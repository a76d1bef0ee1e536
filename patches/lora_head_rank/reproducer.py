"""No request needs to name an adapter."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("mixtral", dtype="float16", options={"enable-lora": True}, quick=True)

CASES = [Case(_BASE, "crash", "bgmv_shrink: x must be wider than y", masked=True)]
