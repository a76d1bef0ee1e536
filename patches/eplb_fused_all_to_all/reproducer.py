"""The prompts are too long for MC2, and "quantize" in config.json selects the fused kernel."""

from vllm_ascend_patches.verify.case import Case, Launch
from vllm_ascend_patches.verify.eplb import rebalancing, shuffled_map, with_map

_LAUNCH = Launch("qwen3_moe", soc="a3", tp=2, w8a8=True, config={"quantize": "w8a8_dynamic"})

CASES = [
    Case(with_map(_LAUNCH, shuffled_map(ranks=2))),
    Case(rebalancing(_LAUNCH), fails_as="crash", saying="dispatch_ffn_combine: weight1"),
]
