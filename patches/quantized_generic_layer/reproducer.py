"""Of the models on this layer, only Qwen3-MoE loads in W8A8 without quantized-layer-lookup."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_SPLIT = tiny("qwen2_moe", tp=2, expert_parallel=True, w8a8=True)
_GRAPH = tiny("qwen3_moe", eager=False, w8a8=True)

CASES = [
    Case(_SPLIT, masked=True),
    Case(_GRAPH, "crash", "float rows on int8 weights", releases="==0.10.1"),
    Case(_GRAPH.but(float_layers=[0]), "crash", "no attribute 'moe'", releases="==0.10.0"),
]
