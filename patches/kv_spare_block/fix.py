"""Upstream: the two nodes' lists of blocks may each end with a spare one, kept for drafts.
Right: they are paired from their ends, so both must end with the prompt.
Fix: on the node that pairs them, cut the lists to the prompt's blocks.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_DATADIST = "vllm_ascend.distributed.llmdatadist_c_mgr_connector:LLMDataDistCMgrConnectorScheduler"
_EARLIER = "vllm_ascend.distributed.mooncake_connector:MooncakeConnectorScheduler"
_LATER = "vllm_ascend.distributed.kv_transfer.kv_p2p.mooncake_connector:MooncakeConnectorScheduler"
_LAYERWISE = "vllm_ascend.distributed.mooncake_layerwise_connector:MooncakeLayerwiseConnector"


@wraps(f"{_DATADIST}.update_state_after_alloc", releases="<0.11")
@wraps(f"{_EARLIER}.update_state_after_alloc", releases="<0.18")
@wraps(f"{_LATER}.update_state_after_alloc", releases=">=0.18")
def pair_the_prompts_blocks(
    original: Function, connector: Any, request: Any, blocks: Any, tokens: int
) -> None:
    handover = request.kv_transfer_params or {}
    if handover.get("do_remote_prefill") and handover.get("remote_block_ids"):
        count = -(-request.num_prompt_tokens // connector.block_size)
        handover["remote_block_ids"] = handover["remote_block_ids"][:count]
        blocks = type(blocks)(tuple(group[:count] for group in blocks.blocks))
    original(connector, request, blocks, tokens)


@wraps(f"{_LAYERWISE}Scheduler.build_connector_meta", releases="==0.12.0")
def send_the_prompts_blocks(original: Function, connector: Any, step: Any) -> Any:
    """Here the prefill node pairs them."""
    prompts = {name: each[0] for name, each in connector._reqs_need_send_layerwise.items()}
    tasks = original(connector, step)
    for name in prompts.keys() & tasks.requests.keys():
        count = -(-prompts[name] // connector.block_size)
        tasks.requests[name].local_block_ids = tasks.requests[name].local_block_ids[:count]
    return tasks
