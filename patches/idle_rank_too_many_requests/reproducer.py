"""The first rank's last prompt comes when the second has gone idle."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_GRAPHS = {"cudagraph_mode": "FULL", "cudagraph_capture_sizes": [2, 8]}
_LATE_PREFILL = tiny(
    "mixtral",
    eager=False,
    dtype="float16",
    requests=[[Request(3, 4), Request(3, 6), Request(6, 3)], [Request(4, 1)]],
    options={"max-num-seqs": 2, "compilation-config": _GRAPHS},
    quick=True,
)

CASES = [Case(_LATE_PREFILL, "crash", "expanded size")]
