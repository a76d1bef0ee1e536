"""Upstream: the decode node asks for the whole prompt, and pairs the blocks from the start.
Right: it needs all that its prefix cache lacks, and those are the prompt's last blocks.
Fix: ask for those tokens, and read as many blocks from the end of the prefill node's list.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, replaces, wraps

_MODULE = "vllm_ascend.distributed.mooncake_connector"


@replaces(f"{_MODULE}:MooncakeConnectorScheduler.get_num_new_matched_tokens")
def ask_for_the_rest(connector: Any, request: Any, cached: int) -> tuple[int, bool]:
    """The tokens to come, and whether the request must wait for them."""
    is_remote = (request.kv_transfer_params or {}).get("do_remote_prefill")
    rest = request.num_prompt_tokens - cached if is_remote else 0
    return rest, rest > 0


@wraps(f"{_MODULE}:KVCacheRecvingThread._transfer_kv_cache")
def read_the_last_blocks(original: Function, thread: Any, task: Any) -> None:
    last = task["remote_block_ids"][-len(task["local_block_ids"]) :]
    original(thread, {**task, "remote_block_ids": last})
