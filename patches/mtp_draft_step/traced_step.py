"""The drafter's passes from 0.11 on, where it has vLLM's model, and replays piecewise graphs."""

from __future__ import annotations

from typing import Any

from torch import Tensor
from vllm_ascend.utils import lmhead_tp_enable

from vllm_ascend_patches.patches.mtp_draft_step.step import SHARED, Step, resized

_OF_THE_GRAPH = ("aclgraph_runtime_mode", "batch_descriptor")


class TracedStep(Step):
    def draft(self, *args: Any) -> list[list[int]]:
        predictor = self._runner.drafter.model.model
        predictor.layers_list = list(predictor.layers.values())  # its name on older releases
        return super().draft(*args)

    @property
    def _is_replayed(self) -> bool:
        return bool(self._settings["aclgraph_runtime_mode"].name == "PIECEWISE")

    def _narrow(self, requests: int) -> None:
        if not self._is_replayed:
            super()._narrow(requests)

    def _forward(self, tokens: Tensor, positions: Tensor, states: Tensor, metadata: Any) -> Tensor:
        runner, drafter = self._runner, self._runner.drafter
        shared = SHARED + _OF_THE_GRAPH * self._is_replayed
        given = {"input_ids": tokens, "positions": positions, "hidden_states": states}
        inputs = {  # a graph reads the drafter's buffers
            name: getattr(drafter, name)[: self._rows].copy_(resized(each, self._rows))
            for name, each in given.items()
        }
        decode = metadata and getattr(next(iter(metadata.values())), "decode", None)
        if decode and decode.actual_seq_lengths_q is None:  # with drafts, MLA always wants these
            decode.actual_seq_lengths_q = list(range(1, len(decode.seq_lens_list) + 1))
            decode.attn_mask = runner.spec_attn_mask
        with self._context(metadata, len(tokens), shared):
            states = drafter.model(**inputs)
        if metadata is None and lmhead_tp_enable() and not runner.in_profile_run:
            self._choose(states[:1])  # the busy ranks wait for this rank's part of the head
        return states  # type: ignore[no-any-return]

    def _choose(self, states: Tensor) -> Tensor:
        logits: Tensor = self._runner.drafter.model.compute_logits(states)
        return logits.argmax(dim=-1)
