"""The drafter's passes under TorchAir. Where the model ran its graph, each pass runs one too.

A graph has the rows of the model's pass. So a later pass keeps them, and uses one row a request.
"""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np
import torch
from torch import Tensor
from vllm.forward_context import get_forward_context

from vllm_ascend_patches.patches.mtp_draft_step.decodes import angles_at, places_and_slots
from vllm_ascend_patches.patches.mtp_draft_step.step import SHARED, Step, resized
from vllm_ascend_patches.plan.installation import is_release

_NO_SLOT = -1
_IS_STABLE = is_release(">=0.11")


class TorchairStep(Step):
    @property
    def _is_graph(self) -> bool:
        return not self._settings["with_prefill"]

    def _narrow(self, requests: int) -> None:
        if not self._is_graph:
            super()._narrow(requests)

    def _decode(self, tokens: Tensor, states: Tensor, metadata: Any, at: Any, room: Any) -> Tensor:
        runner, metadata, requests = self._runner, _of_one_layer(metadata), len(tokens)
        layout = metadata.decode if self._is_graph else self._one_row_each(requests)
        ends = np.array(layout.actual_seq_lengths_q)
        widths = np.diff(ends, prepend=0)[:requests]
        places, slots = places_and_slots(runner, at, room)
        # Attention takes a request's rows for the last of its context, which must have as many.
        lengths = np.zeros(len(ends), np.int32)
        lengths[:requests] = np.maximum(places + 1, widths)
        rows = self._on_device(ends[:requests] - (lengths[:requests] - places))

        def spread(values: Tensor, filling: int = 0) -> Tensor:
            whole = values.new_full((self._rows, *values.shape[1:]), filling)
            whole[rows] = values
            return whole

        positions = spread(self._on_device(places).long())
        decode = dataclasses.replace(
            layout,
            input_positions=positions,
            seq_lens=torch.from_numpy(lengths),
            seq_lens_list=lengths.tolist(),
            **angles_at(runner, positions),
        )
        slot_mapping = spread(self._on_device(slots).to(metadata.slot_mapping.dtype), _NO_SLOT)
        metadata = dataclasses.replace(metadata, decode=decode, slot_mapping=slot_mapping)
        if not self._is_graph:
            metadata.attn_state = type(metadata.attn_state).SpecDecoding
            metadata.num_decodes = metadata.num_decode_tokens = self._rows
            metadata.num_prefills = 0
        return self._forward(spread(tokens), positions, spread(states), metadata)[rows]

    def _one_row_each(self, requests: int) -> Any:
        from vllm_ascend.attention.mla_v1 import AscendMLADecodeMetadata

        blocks = self._runner.input_batch.block_table[0].get_device_tensor()[:requests]
        return AscendMLADecodeMetadata(
            **dict.fromkeys(["input_positions", "seq_lens", "seq_lens_list", "max_seq_lens"]),
            block_table=resized(blocks, self._rows),
            actual_seq_lengths_q=list(range(1, self._rows + 1)),
            attn_mask=self._runner.spec_attn_mask,
        )

    def _forward(self, tokens: Tensor, positions: Tensor, states: Tensor, metadata: Any) -> Tensor:
        runner, drafter = self._runner, self._runner.drafter
        is_idle, metadata = metadata is None, _of_one_layer(metadata)
        buffers = drafter.input_ids, drafter.positions, drafter.hidden_states
        ids, positions, states = (
            buffer[: self._rows].copy_(resized(each, self._rows))
            for buffer, each in zip(buffers, (tokens, positions, states))
        )
        model = drafter.model
        if self._is_graph:
            model = drafter._get_torchair_lazy_compiled_model(self._rows)
            metadata = self._metadata if is_idle else metadata
        with self._context(metadata, len(tokens), SHARED):
            if self._is_graph and is_idle:  # the graph is compiled in such a step
                torch._dynamo.mark_static(get_forward_context().mc2_mask)
                for each in (ids, positions, states):
                    torch._dynamo.mark_static(each)
            caches = runner.kv_caches[-1:] or None  # the profile run has none
            states = model(ids, positions, caches, metadata, states, None, None, 0)
        if is_idle and _IS_STABLE and _shares_the_head(runner):
            self._choose(states[:1])  # the busy ranks wait for this rank's part of it
        return states  # type: ignore[no-any-return]

    def _choose(self, states: Tensor) -> Tensor:
        if not _IS_STABLE:
            return super()._choose(states)
        logits: Tensor = self._runner.drafter.model.compute_logits(states)
        return logits.argmax(dim=-1)


def _of_one_layer(metadata: Any) -> Any:
    return next(iter(metadata.values())) if isinstance(metadata, dict) else metadata


def _shares_the_head(runner: Any) -> bool:
    from vllm_ascend.utils import lmhead_tp_enable

    return bool(lmhead_tp_enable()) and not runner.in_profile_run
