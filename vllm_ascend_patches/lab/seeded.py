"""A tiny checkpoint as a launch sees it. checkpoints.py writes its files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vllm_ascend_patches.lab.models import COMMON, MODELS


@dataclass(frozen=True)
class Seeded:
    model: str  # a key of MODELS
    changes: Mapping[str, Any] = field(default_factory=dict)  # see write_checkpoint
    w8a8: bool = False  # dynamic W8A8 MLPs in a bf16 model
    float_layers: Sequence[int] = ()  # that W8A8 leaves alone

    def config(self) -> dict[str, Any]:
        return {"model_type": self.model, **COMMON, **MODELS[self.model], **self.changes}

    def has_description(self) -> bool:
        return self.w8a8

    def description(self) -> dict[str, Any]:
        """Of each layer's first expert only."""
        return {
            f"model.layers.{layer}.mlp.experts.0.gate_proj.weight": (
                "FLOAT" if layer in self.float_layers else "W8A8_DYNAMIC"
            )
            for layer in range(self.config()["num_hidden_layers"])
        }

    def largest_bias(self) -> float:
        return float(self.changes.get("bias_offset", 0))
