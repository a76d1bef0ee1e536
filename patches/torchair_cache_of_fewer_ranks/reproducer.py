"""A launch on one rank has been here before."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny_under_torchair, with_torchair

_LEFT_OVER = {".torchair_cache/.kv_cache_bytes/0_kv_cache_bytes": b"33554432"}
_TWO_RANKS = tiny_under_torchair(tp=2, files=_LEFT_OVER)
_STORING = with_torchair(
    _TWO_RANKS, graph_batch_sizes=[8], use_cached_graph=True, use_cached_kv_cache_bytes=True
)

CASES = [
    Case(_TWO_RANKS, "crash", "FileNotFoundError", releases="<0.10.1"),
    Case(_STORING, "crash", "FileNotFoundError", releases=">=0.10.1"),
]
