"""Attention metadata for the drafter's later passes, which decode one token per request."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np
import torch
from torch import Tensor


def room_of(runner: Any, requests: int) -> Any:
    """The tokens that each request's blocks hold. A new prompt may have none to spare."""
    blocks = runner.input_batch.block_table[0].num_blocks_per_row[:requests]
    return np.minimum(blocks * _block_size(runner), runner.model_config.max_model_len)


def places_and_slots(runner: Any, wanted: Any, room: Any) -> tuple[Any, Any]:
    """A request without room writes to block 0, which vLLM gives to none. Its draft is dropped."""
    table, size = runner.input_batch.block_table[0].get_numpy_array(), _block_size(runner)
    places = np.where(wanted < room, wanted, 0)
    blocks = np.where(wanted < room, table[range(len(wanted)), places // size], 0)
    return places, blocks * size + places % size


def angles_at(runner: Any, positions: Tensor) -> dict[str, Tensor]:
    rotary = runner.drafter.model.model.layers_list[0].mtp_block.self_attn.rotary_emb
    tables = {"cos": rotary.cos_cached, "sin": rotary.sin_cached}
    return {name: each[positions][:, None, None].to(runner.dtype) for name, each in tables.items()}


def decode_at(runner: Any, metadata: Any, wanted: Any, room: Any) -> tuple[Tensor, Any]:
    """The positions, and `metadata` of the model's pass made into a decode at them."""
    if isinstance(metadata, dict):  # by layer, and alike for all
        positions, decode = decode_at(runner, next(iter(metadata.values())), wanted, room)
        return positions, dict.fromkeys(metadata, decode)
    table, requests = runner.input_batch.block_table[0], len(wanted)
    places, cells = places_and_slots(runner, wanted, room)
    positions = torch.from_numpy(places).to(runner.device)
    slots = torch.from_numpy(cells).to(metadata.slot_mapping.dtype)
    lengths = torch.from_numpy(places + 1).int()
    changes = {
        "attn_state": type(metadata.attn_state).DecodeOnly,
        "attn_mask": None,
        "num_actual_tokens": requests,
        "slot_mapping": slots.to(runner.device),
        "seq_lens": lengths,
        "block_tables": table.get_device_tensor()[:requests],
    }
    if runner.model_config.use_mla:
        changes.update(num_decodes=requests, num_decode_tokens=requests, num_prefills=0)
        decode = _mla_decode(runner, positions, lengths, changes["block_tables"])
        changes.update(decode=decode, prefill=None, query_lens=[1] * requests)
    else:
        changes.update(query_lens=torch.ones_like(lengths), max_query_len=1)
    if most := getattr(metadata, "max_num_tokens_across_dp", 0):  # the oldest MoE layer pads by it
        changes["max_num_tokens_across_dp"] = min(most, runner.max_num_reqs)
    return positions, dataclasses.replace(metadata, **changes)


def _mla_decode(runner: Any, positions: Tensor, lengths: Tensor, blocks: Tensor) -> Any:
    from vllm_ascend.attention.mla_v1 import AscendMLADecodeMetadata

    decode = AscendMLADecodeMetadata(
        input_positions=positions,
        block_table=blocks,
        seq_lens=lengths,
        seq_lens_list=lengths.tolist(),
        max_seq_lens=int(lengths.max()),
    )
    if hasattr(decode, "cos"):
        vars(decode).update(angles_at(runner, positions))
    return decode


def _block_size(runner: Any) -> int:
    """The newest table may cut the scheduler's blocks into smaller ones."""
    return int(getattr(runner.input_batch.block_table[0], "block_size", runner.block_size))
