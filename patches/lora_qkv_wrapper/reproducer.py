"""No request needs to name an adapter."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("qwen3", dtype="float16", options={"enable-lora": True}, quick=True)

CASES = [Case(_BASE, "crash", "^AssertionError$")]
