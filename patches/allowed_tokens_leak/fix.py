"""Upstream: a row of the mask outlives a request that moves, and a swap copies one row over both.
Right: each row of the mask belongs to the request in that row.
Fix: clear the row of a new request that has no restriction, and swap through a copy.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("input_batch.add_request")
def clear_row(original: Function, batch: Any, request: Any, *args: Any) -> Any:
    result = original(batch, request, *args)
    mask = batch.allowed_token_ids_mask_cpu_tensor
    if mask is not None and request.req_id not in batch.has_allowed_token_ids:
        mask[batch.req_id_to_index[request.req_id]] = False
    return result


@wraps("input_batch.swap_states")
def swap_rows(original: Function, batch: Any, first: int, second: int) -> None:
    mask = batch.allowed_token_ids_mask_cpu_tensor
    first_row = None if mask is None else mask[first].clone()
    original(batch, first, second)
    if mask is not None:
        mask[second] = first_row
