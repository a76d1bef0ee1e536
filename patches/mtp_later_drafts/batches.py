"""The batch of a later draft: one new token for each request, behind those that count."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor

_NO_SLOT = -1
_SPARE_BLOCK = 0  # vLLM gives it to no request


def contexts(runner: Any, scheduled: Any) -> Any:
    """How many positions of each request the first pass has cached, less the rejected ones."""
    batch = runner.input_batch
    lengths = runner.seq_lens.np[: batch.num_reqs]
    if not runner.use_async_scheduling:
        return np.minimum(lengths, batch.num_tokens_no_spec[: batch.num_reqs] - 1)
    # Upstream copies these counts on a stream of their own, so this does not wait for that pass.
    emitted = np.array(runner._get_valid_sampled_token_count())
    checked = [len(scheduled.scheduled_spec_decode_tokens.get(name, ())) for name in batch.req_ids]
    return lengths - np.array(checked) + np.maximum(emitted - 1, 0)


def decode_batch(drafter: Any, lengths: Any, width: int) -> Any:
    """`width` rows for each request, of which none is cached yet."""
    from vllm_ascend.attention.attention_v1 import AscendAttentionState
    from vllm_ascend.attention.utils import AscendCommonAttentionMetadata

    runner, requests = drafter.runner, len(lengths)
    table, on_host = runner.input_batch.block_table[0], torch.tensor(lengths, dtype=torch.int32)
    if hasattr(runner, "spec_attn_mask"):
        of_the_release = {"attn_mask": runner.attn_mask, "spec_attn_mask": runner.spec_attn_mask}
    else:  # the builder makes the masks
        of_the_release = {"max_seq_len": 0}
    return AscendCommonAttentionMetadata(
        query_start_loc=drafter.arange[: requests + 1] * width,
        query_start_loc_cpu=drafter.arange_cpu[: requests + 1] * width,
        seq_lens=_send(on_host, drafter.device),
        seq_lens_cpu=on_host,
        num_computed_tokens_cpu=on_host - width,
        num_reqs=requests,
        num_actual_tokens=requests * width,
        max_query_len=width,
        decode_token_per_req=runner.decode_token_per_req,
        block_table_tensor=table.get_device_tensor()[:requests],
        slot_mapping=table.slot_mapping.gpu.fill_(_NO_SLOT),  # a graph reads this very buffer
        actual_seq_lengths_q=runner.actual_seq_lengths_q,
        positions=drafter.positions,
        attn_state=AscendAttentionState.SpecDecoding,
        **of_the_release,
    )


def place(drafter: Any, batch: Any, lengths: Any, width: int) -> Any:
    """Gives each request's new token its position and its slot, and returns its row."""
    table, requests = drafter.runner.input_batch.block_table[0], np.arange(len(lengths))
    columns, offsets = np.divmod(lengths - 1, table.block_size)
    blocks = table.get_numpy_array()[requests, columns]
    # The scheduler reserves no room for drafts in a request's first step.
    for request in np.flatnonzero(columns >= table.num_blocks_per_row[requests]).tolist():
        blocks[request] = batch.block_table_tensor[request, int(columns[request])] = _SPARE_BLOCK
    # The causal mask lets this row see just `lengths` positions.
    used = requests * width + np.minimum(lengths, width) - 1
    facts = torch.from_numpy(np.stack([used, lengths - 1, blocks * table.block_size + offsets]))
    rows, positions, slots = _send(facts, drafter.device)
    drafter.positions[rows], batch.slot_mapping[rows] = positions, slots.int()
    return rows


def _send(values: Tensor, device: Any) -> Tensor:
    return values.pin_memory().to(device, non_blocking=True)
