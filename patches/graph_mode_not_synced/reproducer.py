"""The first rank's third prompt starts late. A probe shows the mix of modes, but not the hang."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import SAME_GRAPH_MODE

_DECODE_GRAPHS = {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": [1, 2]}
_SHORT, _LONG = [Request(2, 2)] * 3, [Request(2, 2), Request(2, 2), Request(23, 2)]
_BESIDE_A_DECODE = tiny(
    "mixtral",
    eager=False,
    dtype="float16",
    requests=[_SHORT, [Request(7, 6)]],
    options={"max-num-seqs": 2, "compilation-config": _DECODE_GRAPHS},
    probe=SAME_GRAPH_MODE,
    quick=True,
)
_BESIDE_AN_IDLE_RANK = _BESIDE_A_DECODE.but(
    model="deepseek_v3", soc="a3", expert_parallel=True, requests=[_SHORT, [Request(7, 1)]]
)
_TOO_LONG = _BESIDE_A_DECODE.but(requests=[_LONG, [Request(7, 6)]], probe=None)
_ALL_GRAPHS = {"compilation-config": {**_DECODE_GRAPHS, "cudagraph_mode": "FULL"}}
_RECOMPUTING = {"additional-config": {"recompute_scheduler_enable": True}}
_MIXED = "rank 1 replayed a graph in a step that rank 0 ran eagerly"

CASES = [
    Case(_BESIDE_A_DECODE, "crash", _MIXED, releases=">=0.12"),
    Case(_BESIDE_AN_IDLE_RANK.but(options=_RECOMPUTING), "crash", _MIXED),
    Case(_TOO_LONG, "crash", "expanded size", releases=">=0.12"),
    Case(_TOO_LONG.but(options=_ALL_GRAPHS), "crash", "expanded size", releases=">=0.12"),
    Case(_BESIDE_A_DECODE, "hang", "entered different collectives", releases="<0.12"),
    Case(
        _BESIDE_A_DECODE.but(options={"async-scheduling": True}), "crash", _MIXED, releases=">=0.18"
    ),
]
