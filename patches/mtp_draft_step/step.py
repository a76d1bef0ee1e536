"""The drafter's passes in one step of the runner.

They take their sizes and their MoE communication from the model's pass, on which the DP ranks
have agreed already. So they need no sync of their own.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor
from vllm.forward_context import get_forward_context

from vllm_ascend_patches.patches.mtp_draft_step.decodes import decode_at, room_of
from vllm_ascend_patches.runtime.hooks import Function

# Of the model's forward context. The rest is about its graphs and its own weights.
SHARED = ("with_prefill", "in_profile_run", "reserved_mc2_mask", "moe_comm_method", "moe_comm_type")


class Step:
    def __init__(self, runner: Any) -> None:
        self._runner = runner
        self._passes: int = runner.speculative_config.num_speculative_tokens

    def follow(self, enter_context: Function, metadata: Any, settings: dict[str, Any]) -> None:
        """Call it inside the model's forward context."""
        self._enter_context, self._settings = enter_context, settings
        self._metadata = metadata
        self._rows: int = settings["num_tokens"]
        self._rows_by_rank: Tensor | None = settings.get("num_tokens_across_dp")
        ranks = get_forward_context().dp_metadata
        if self._rows_by_rank is None and ranks is not None:  # vLLM has shared them on the host
            ends = ranks.cu_tokens_across_dp_cpu
            self._rows_by_rank = ends.diff(prepend=ends.new_zeros(1))

    def draft(
        self, sampled: list[list[int]], verified: Any, states: Tensor, metadata: Any
    ) -> list[list[int]]:
        """Rejected tokens stay in the first pass. No kept token attends to them."""
        runner, batch, requests = self._runner, self._runner.input_batch, len(sampled)
        checked = verified.num_draft_tokens if verified else [0] * requests
        rejected = np.array([n + 1 - len(new) if new else 0 for n, new in zip(checked, sampled)])
        last_rows = runner.query_start_loc_np[1 : requests + 1] - 1 - rejected
        lengths = runner.seq_lens_np[:requests] - rejected

        # Each state goes with the token after its own. In a chunked prompt that is the prompt's.
        tokens = np.roll(runner.input_ids_cpu[: self._rows].numpy(), -1)
        tokens[last_rows] = batch.token_ids_cpu[np.arange(requests), lengths]
        states = self._forward(self._on_device(tokens), runner.positions, states, metadata)
        states = states[self._on_device(last_rows)]
        drafts = [self._choose(states)]

        self._narrow(requests)
        room = room_of(runner, requests)
        for ahead in range(self._passes - 1):
            states = self._decode(drafts[-1].int(), states, metadata, lengths + ahead, room)
            drafts.append(self._choose(states))
        rows = zip(torch.stack(drafts, dim=1).tolist(), room - lengths, sampled)
        return [row[: 1 + spare] if new else [] for row, spare, new in rows]

    @torch.inference_mode()
    def idle(self) -> None:
        runner = self._runner
        if runner.drafter is None:  # in a pipeline, only the last stage has one
            return
        shape = self._rows, runner.model_config.get_hidden_size()
        states = torch.zeros(shape, dtype=runner.dtype, device=runner.device)
        self._forward(runner.input_ids, runner.positions, states, None)
        self._narrow(min(self._rows, runner.max_num_reqs))
        for _ in range(self._passes - 1):
            self._forward(runner.input_ids, runner.positions, states, None)

    def _decode(self, tokens: Tensor, states: Tensor, metadata: Any, at: Any, room: Any) -> Tensor:
        """One token for each request, at these positions."""
        positions, decode = decode_at(self._runner, metadata, at, room)
        return self._forward(tokens, positions, states, decode)[: len(tokens)]

    def _narrow(self, requests: int) -> None:
        """To one token per request. Under DP, to a bound on that which every rank knows."""
        if self._rows_by_rank is None:
            self._rows = requests
        elif self._passes > 1:
            self._rows = min(self._rows, self._runner.max_num_reqs)
            self._rows_by_rank = self._rows_by_rank.clamp(max=self._runner.max_num_reqs)

    def _forward(self, tokens: Tensor, positions: Tensor, states: Tensor, metadata: Any) -> Tensor:
        model = self._runner.drafter.model
        with self._context(metadata, len(tokens), SHARED):
            tokens, positions, states = (
                resized(x, self._rows) for x in (tokens, positions, states)
            )
            if type(model).__name__ == "CustomDeepSeekMTP":  # it takes caches in the third place
                states = model(tokens, positions, previous_hidden_states=states)
            else:
                states = model(tokens, positions, states)
        return states  # type: ignore[no-any-return]

    def _context(self, metadata: Any, tokens: int, shared: tuple[str, ...]) -> Any:
        settings = {name: self._settings[name] for name in shared if name in self._settings}
        if "num_actual_tokens" in self._settings:
            settings["num_actual_tokens"] = min(tokens, self._settings["num_actual_tokens"])
        return self._enter_context(
            metadata,
            self._runner.vllm_config,
            num_tokens=self._rows,
            num_tokens_across_dp=self._rows_by_rank,
            **settings,
        )

    def _choose(self, states: Tensor) -> Tensor:
        logits: Tensor = self._runner.drafter.model.compute_logits(states, None)
        return logits.argmax(dim=-1)

    def _on_device(self, values: Any) -> Tensor:
        return torch.from_numpy(values).to(self._runner.device)


def resized(tensor: Tensor, rows: int) -> Tensor:
    if len(tensor) >= rows:
        return tensor[:rows]
    return torch.cat([tensor, tensor.new_zeros(rows - len(tensor), *tensor.shape[1:])])
