"""These releases take all-to-all below 16 ranks, and MC2 for decoding from 16 on."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import Request, tiny

_FLOAT = tiny("deepseek_v3", tp=2, dtype="float16")
# Two experts per rank: with one, W8A8's all-to-all loses its scales, with or without a map.
_SIXTEEN = tiny(
    "qwen3_moe",
    tp=16,
    w8a8=True,
    config={"num_experts": 32},
    requests=[[Request(16, 3)]],
    quick=True,
)
# The switch is for models of 256 experts, whose router takes only DeepSeek-V3's groups.
_ALL_GATHER = tiny(
    "deepseek_v3",
    tp=2,
    w8a8=True,
    config={"n_routed_experts": 256, "n_group": 8, "topk_group": 4, "num_hidden_layers": 1},
    variables={"VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP": "1"},
)

CASES = [
    Case(with_map(_FLOAT, shuffled_map(ranks=2))),
    Case(
        with_map(_ALL_GATHER, shuffled_map(ranks=2, layers=1, experts=256)),
        releases="!=0.10.1",  # there the switch has a known fault of its own
    ),
    Case(with_map(_SIXTEEN, shuffled_map(16, experts=32)), exchange="mc2", releases=">=0.10.2"),
]
