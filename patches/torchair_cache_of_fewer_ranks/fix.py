"""Upstream: a rank reads its stored size of the KV cache if any rank has stored one.
Right: a rank that has stored none measures it anew.
Fix: count the stored sizes as absent if this rank's file is missing.
"""

import sys

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm_ascend.utils:check_kv_cache_bytes_cache_exist", releases="<0.10")
@wraps("vllm_ascend.torchair.utils:check_kv_cache_bytes_cache_exist", releases=">=0.10")
def look_for_this_ranks_file(original: Function) -> bool:
    from torch.distributed import get_rank

    try:
        sys.modules[original.__module__].read_kv_cache_bytes_from_file(get_rank())
    except FileNotFoundError:
        return False
    return True
