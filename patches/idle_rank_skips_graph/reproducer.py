"""The second rank finishes first. A probe shows the mix of modes, but no run shows the hang."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import SAME_GRAPH_MODE

# The idle rank meets decodes of two sizes, and a prefill that is too long for a graph.
_UNEQUAL = tiny(
    "mixtral",
    soc="a3",
    eager=False,
    dtype="float16",
    requests=[[Request(5, 4), Request(3, 6), Request(20, 5)], [Request(7, 2)]],
    options={"max-num-seqs": 2},
    probe=SAME_GRAPH_MODE,
    quick=True,
)

CASES = [Case(_UNEQUAL, "crash", "rank 0 replayed a graph in a step that rank 1 ran eagerly")]
