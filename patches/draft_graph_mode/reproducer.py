"""Three tokens in a graph for four. And ranks that differ in mode, though none prefills."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import SAME_GRAPH_MODE
from vllm_ascend_patches.lab.sweep.modes import in_mode

_NGRAM = {
    "method": "ngram",
    "num_speculative_tokens": 2,
    "prompt_lookup_min": 1,
    "prompt_lookup_max": 3,
}
_ALL_GRAPHS = {"cudagraph_mode": "FULL", "cudagraph_capture_sizes": [4]}
_DECODE_GRAPHS = {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": [3]}
_ODD_SIZE = tiny(
    "mixtral",
    eager=False,
    dtype="float16",
    requests=[[Request(90, 16)]],
    options={"max-num-seqs": 4, "speculative-config": _NGRAM, "compilation-config": _ALL_GRAPHS},
    quick=True,
)
_BESIDE_AN_IDLE_RANK = _ODD_SIZE.but(
    requests=[[Request(60, 12)], [Request(5, 1)]],
    options={"compilation-config": _DECODE_GRAPHS},
    probe=SAME_GRAPH_MODE,
)
_BESIDE_A_PREFILL = in_mode("deepseek_v3 2 1 1 - a2 graph bfloat16 mtp full-decode").but(
    requests=[[Request(3, 2)] * 3, [Request(7, 8)]], options={"max-num-seqs": 2}
)

CASES = [
    Case(_ODD_SIZE, "crash", "AssertionError", releases=">=0.12"),
    Case(_BESIDE_AN_IDLE_RANK, "crash", "replayed a graph in a step", releases="==0.12.0"),
    Case(_BESIDE_A_PREFILL, "hang", "different collectives", releases="<0.12", masked=True),
]
