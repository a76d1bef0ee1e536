"""An adapter of the dense MLP and the shared expert, beside a request without one."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_REQUESTS = [[Request(5, 4).asking(model=r"(mlp|shared_experts)\.\w+_proj"), Request(11, 4)]]
_BASE = tiny(
    "deepseek_v3", dtype="float16", requests=_REQUESTS, options={"enable-lora": True}, quick=True
)

CASES = [
    Case(_BASE, "crash", "^AssertionError($|: Module .*(mlp.gate|qkv_a_proj)|: Ascend MoE LoRA)")
]
