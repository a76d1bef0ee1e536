"""W8A8 in float16: DeepSeek's own layer and MLP, and vLLM's layer with a shared expert."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_HALF = tiny("deepseek_v3", w8a8=True, options={"dtype": "float16"})
_SPLIT = _HALF.but(tp=2, expert_parallel=True, soc="a3")
_SAYING = "scale must be .*, not torch.float16"

CASES = [
    Case(_HALF, "crash", _SAYING),
    Case(_SPLIT, "crash", _SAYING),
    Case(_SPLIT.but(model="qwen2_moe", eager=False), "crash", _SAYING, masked=True, alone=False),
]
