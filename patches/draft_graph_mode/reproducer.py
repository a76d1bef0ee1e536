"""The only graph for three requests has room for eight. And ranks differ though none prefills."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import SAME_GRAPH_MODE
from vllm_ascend_patches.lab.sweep.modes import WORDS, in_mode

_GRAPHS = {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": [2, 16]}
_MTP = in_mode("deepseek_v3 1 1 1 - a2 graph bfloat16 mtp")
_BESIDE_AN_IDLE_RANK = tiny(
    "mixtral",
    eager=False,
    dtype="float16",
    requests=[[Request(60, 16)], [Request(5, 1)]],
    options={"max-num-seqs": 1, "compilation-config": _GRAPHS},
    probe=SAME_GRAPH_MODE,
    quick=True,
)

CASES = [
    Case(_MTP.but(options={"compilation-config": _GRAPHS}), "crash", "expanded size"),
    Case(WORDS["ngram"](_BESIDE_AN_IDLE_RANK), "crash", "replayed a graph in a step"),
]
