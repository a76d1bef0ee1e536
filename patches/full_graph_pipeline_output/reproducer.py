"""The first of two stages fails to capture."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_GRAPHS = {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": [1, 2]}
_OPTIONS = {"compilation-config": _GRAPHS, "max-num-seqs": 2}
_PIPELINE = tiny("qwen3_moe", pp=2, eager=False, dtype="float16", options=_OPTIONS, quick=True)

CASES = [Case(_PIPELINE, "crash", "Invalid type for tensors")]
