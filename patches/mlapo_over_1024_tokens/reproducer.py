"""A full graph's warm-up is a decode step of its size, so no crowd of requests is needed."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.published import DEEPSEEK, as_published

_OPTIONS = {
    "max-num-seqs": 1025,
    "max-num-batched-tokens": 1025,
    "compilation-config": {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": [1025]},
}
_MANY = tiny("deepseek_v3", eager=False, dtype="bfloat16", requests=[[Request(5, 2)]]).but(
    options=_OPTIONS, variables={"VLLM_ASCEND_ENABLE_MLAPO": "1"}
)
_SMALL = {**DEEPSEEK, "num_hidden_layers": 2, "first_k_dense_replace": 1, "n_routed_experts": 32}

CASES = [Case(as_published(_MANY, _SMALL, w8a8=True), "crash", "tokens must be from 1 to 1024")]
