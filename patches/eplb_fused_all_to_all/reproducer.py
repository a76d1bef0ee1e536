"""The prompts are too long for MC2, and "quantize" in config.json selects the fused kernel."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("qwen3_moe", soc="a3", tp=2, w8a8=True, config={"quantize": "w8a8_dynamic"})

CASES = [
    Case(with_map(_BASE, shuffled_map(ranks=2))),
    Case(rebalancing(_BASE), fails_as="crash", saying="dispatch_ffn_combine: weight1"),
]
