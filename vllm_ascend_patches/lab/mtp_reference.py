"""An MTP layer, after DeepSeek-V3's report, around one of transformers' own decoder layers.

transformers has none. So a reference with an MTP layer is stored as a model with one more layer.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor


def last_norm(model_type: str) -> str:
    """The name of the norm before an MTP layer's head."""
    return "final_layernorm" if model_type == "hy_v3" else "shared_head.norm"


def split_off(model: Any, folder: Path) -> MtpLayer | None:
    """The model then runs without its last layer, if that is an MTP layer."""
    prefix = f"model.layers.{getattr(model.config, 'num_hidden_layers', 0) - 1}"
    with safe_open(folder / "model.safetensors", "pt") as stored:  # type: ignore[no-untyped-call]
        if f"{prefix}.eh_proj.weight" not in set(stored.keys()):
            return None
        parts = ("enorm", "hnorm", "eh_proj", last_norm(model.config.model_type))
        return MtpLayer(
            model, {part: stored.get_tensor(f"{prefix}.{part}.weight") for part in parts}
        )


class MtpLayer:
    def __init__(self, model: Any, weights: dict[str, Tensor]) -> None:
        self._model, self._weights = model, weights
        body = model.model
        self._target = _with(body, layers=body.layers[:-1])
        self._layer = _with(body, layers=body.layers[-1:], norm=torch.nn.Identity())
        self.target = _with(model, model=self._target)

    @torch.no_grad()
    def rows(
        self, context: Sequence[int], drafts: Sequence[int], passes_normed: bool = False
    ) -> Iterator[Tensor]:
        """The log-probabilities from which each draft should come, given the drafts before it.

        The report has one draft a layer. For a further one, engines give the layer its own last
        state, from before or from after the head's norm.
        """
        states = self._target(torch.tensor([context[:-1]]), use_cache=False).last_hidden_state[0]
        tokens = list(context[1:])
        for draft in drafts:
            embedded = self._target.embed_tokens(torch.tensor(tokens))
            embedded[0] = 0  # as vLLM defines it
            joined = torch.cat([self._norm(embedded, "enorm"), self._norm(states, "hnorm")], -1)
            inputs = joined @ self._weights["eh_proj"].T
            last = self._layer(inputs_embeds=inputs[None], use_cache=False).last_hidden_state[0, -1]
            normed = self._norm(last, last_norm(self._model.config.model_type))
            yield self._model.lm_head(normed).log_softmax(-1)
            tokens.append(max(draft, 0))
            states = torch.cat([states, (normed if passes_normed else last)[None]])

    def _norm(self, states: Tensor, name: str) -> Tensor:
        variance = states.square().mean(-1, keepdim=True) + self._model.config.rms_norm_eps
        normed: Tensor = states * variance.rsqrt() * self._weights[name]
        return normed


def _with(module: Any, **parts: Any) -> Any:
    other = copy.copy(module)
    other._modules = {**module._modules, **parts}
    return other
