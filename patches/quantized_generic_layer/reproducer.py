"""Of the models on this layer, only Qwen3-MoE loads in W8A8 without quantized-layer-lookup."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch

_SPLIT = Launch("qwen2_moe", tp=2, expert_parallel=True, w8a8=True)
_GRAPH = Launch("qwen3_moe", eager=False, w8a8=True)

CASES = [
    Case(_SPLIT, hidden=True),
    Case(_GRAPH, "crash", "float rows on int8 weights", releases=["0.10.1.1"]),
    Case(replace(_GRAPH, float_layers=[0]), "crash", "no attribute 'moe'", releases=["0.10.0"]),
]
