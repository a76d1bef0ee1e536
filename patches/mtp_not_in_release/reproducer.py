"""The launch fails either way: unpatched without saying why."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_MTP = {"method": "deepseek_mtp", "num_speculative_tokens": 1}
_QWEN = tiny("qwen3_moe", dtype="float16", options={"speculative-config": _MTP})

CASES = [
    Case(
        _QWEN, "crash", "speculative (model|method)|draft model", refused_saying="no MTP for qwen3"
    )
]
