"""Mixtral's router comes before its experts, and Qwen3's after them."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_BASE = tiny("mixtral", dtype="float16", options={"enable-lora": True}, quick=True)
_ADAPTED = [[Request(5, 4).asking(model=r"self_attn|shared_expert\.\w+_proj"), Request(11, 4)]]
_WITH_A_SHARED_EXPERT = _BASE.but(model="qwen2_moe", requests=_ADAPTED)

CASES = [
    Case(_BASE, "crash", "gate must be a BaseLayerWithLoRA|^AssertionError$", releases="<0.18"),
    Case(_BASE.but(model="qwen3_moe"), "crash", "TritonExperts", releases=">=0.12,<0.18"),
    Case(_BASE, "crash", "'NoneType' object is not callable", releases="==0.18.0"),
    Case(_WITH_A_SHARED_EXPERT, "crash", "does not wrap the shared_experts", releases=">=0.23"),
]
