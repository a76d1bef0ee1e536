"""Phi-MoE gets no output bias, which has a patch of its own. Llama 4 needs others too."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_LLAMA = tiny("llama4_text", soc="a3", tp=2, expert_parallel=True, dtype="float16")

CASES = [
    Case(
        tiny("phimoe", dtype="float16", config={"head_bias_scale": 0}),
        "crash",
        "global_num_experts",
        releases="<0.23",
    ),
    Case(
        _LLAMA, "crash", "global_num_experts", releases=">=0.10.1,<0.11", masked=True, alone=False
    ),
    # Layers without a rotary embedding have no chunks.
    Case(_LLAMA.but(config={"no_rope_layers": [0, 0]}), releases=">=0.23"),
]
