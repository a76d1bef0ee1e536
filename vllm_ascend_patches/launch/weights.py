"""How a checkpoint's weights are stored."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

FLOAT, STATIC, DYNAMIC = "FLOAT", "W8A8", "W8A8_DYNAMIC"
_BEHIND_A_NORM = (".q_proj.weight", ".mlp.gate_proj.weight")


class Weights(NamedTuple):
    """The format of a ModelSlim checkpoint. All is empty for a float one."""

    kinds: frozenset[str] = frozenset()  # of all the main model's matrices
    expert_kinds: frozenset[str] = frozenset()
    has_norm_bias: bool = False
    has_quantized_cache: bool = False
    has_float_mtp: bool = False
    has_static_shared_expert: bool = False
    kinds_behind_norms: frozenset[str] = frozenset()  # of attention's and a dense MLP's inputs


def summarize(description: Mapping[str, Any], layers: int) -> Weights:
    drafts = f".layers.{layers}."
    kinds = {
        name: str(kind)
        for name, kind in description.items()
        if name.endswith(".weight") and drafts not in name
    }
    return Weights(
        frozenset(kinds.values()),
        frozenset(kind for name, kind in kinds.items() if ".experts.0." in name),
        any("norm.bias" in name for name in description),
        any(description.get(key) for key in ("fa_quant_type", "kv_quant_type")),
        FLOAT in (kind for name, kind in description.items() if f"{drafts}mlp.experts.0." in name),
        STATIC in (kind for name, kind in kinds.items() if ".shared_" in name),
        frozenset(kind for name, kind in kinds.items() if name.endswith(_BEHIND_A_NORM)),
    )
