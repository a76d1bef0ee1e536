"""The larger graph has more tokens than there may be requests."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_GRAPHS = {"cudagraph_mode": "FULL", "cudagraph_capture_sizes": [4, 64]}
_OPTIONS = {"compilation-config": _GRAPHS, "max-num-seqs": 3}
_BASE = tiny("mixtral", eager=False, dtype="float16", options=_OPTIONS, quick=True)

CASES = [Case(_BASE, "crash", "one entry a sequence")]
