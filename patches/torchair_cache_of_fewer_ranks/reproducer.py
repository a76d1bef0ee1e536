"""A launch on one rank has been here before."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import with_torchair
from vllm_ascend_patches.lab.sweep.modes import in_mode

_LEFT_OVER = {".torchair_cache/.kv_cache_bytes/0_kv_cache_bytes": b"33554432"}
_TWO_RANKS = in_mode("deepseek_v2 1 1 2 - a2 eager bfloat16 torchair").but(files=_LEFT_OVER)
_STORING = with_torchair(_TWO_RANKS, use_cached_graph=True, use_cached_kv_cache_bytes=True)

CASES = [
    Case(_TWO_RANKS, "crash", "FileNotFoundError", releases="<0.10.2", alone=False),
    Case(_STORING, "crash", "FileNotFoundError", releases=">=0.10.2", alone=False),
]
