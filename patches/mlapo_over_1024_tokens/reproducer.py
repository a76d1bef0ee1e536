"""A full graph's capture is a decode step of its size, so no crowd of requests is needed."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_GRAPHS = {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": [2, 1026]}
_MANY = in_mode("deepseek_v3 1 1 1 - a2 graph w8a8 mlapo mtp").but(
    requests=[[Request(22, 14)]],
    options={"max-num-seqs": 513, "max-num-batched-tokens": 1026, "compilation-config": _GRAPHS},
)

CASES = [Case(_MANY, "crash", "tokens must be from 1 to 1024")]
