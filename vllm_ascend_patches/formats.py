"""Which quantized checkpoints a release can load. A server's refusal and `audit` both ask here."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

MODELSLIM, COMPRESSED = "ascend", "compressed-tensors"
_IN_WORDS = {
    MODELSLIM: "ascend, which ModelSlim writes",
    COMPRESSED: "compressed-tensors, with W8A8 in INT8 for linear layers and W4A16 for experts",
}
_EXPERTS = ("mlp.experts", "mlp.experts.0.gate_proj", "block_sparse_moe.experts.0.w1")


def stored_settings(config: Mapping[str, Any]) -> Mapping[str, Any]:
    """What config.json says of its quantization."""
    found = config.get("quantization_config") or config.get("compression_config")
    return found if isinstance(found, dict) else {}


def method_of(settings: Mapping[str, Any]) -> str:
    """Older ModelSlim puts its description there, and may keep the source model's method."""
    if any(name.endswith(".weight") for name in settings):
        return MODELSLIM
    return (
        str(settings.get("quant_method") or MODELSLIM).lower().replace("compressed_", "compressed-")
    )


def unloadable(
    method: str, settings: Mapping[str, Any], loadable: Sequence[str], *, has_experts: bool
) -> str | None:
    """The weights, in words, if the release lacks what they need."""
    if method not in loadable:
        return f"{method} weights"
    if method != COMPRESSED:
        return None
    groups = [
        each for each in _section(settings, "config_groups").values() if isinstance(each, dict)
    ]
    for group in groups:
        if not _is_w8a8(group) and not (_is_w4a16(group) and has_experts):
            return f"{method} weights in {_scheme(group)}"
    # A group for `Linear` does not reach the experts' layer.
    serves_experts = any(_is_w4a16(each) and each.get("targets") != ["Linear"] for each in groups)
    if groups and has_experts and not serves_experts and not _ignores_experts(settings):
        return f"{method} experts in {_scheme(groups[0])} with targets {groups[0].get('targets')}"
    return None


def unloadable_later(
    method: str, settings: Mapping[str, Any], loadable: Sequence[str]
) -> str | None:
    """The same from 0.18 on, where experts too may be in W8A8 or W4A8."""
    if method not in loadable:
        return f"{method} weights"
    if method == COMPRESSED and "fp8" not in loadable:
        for group in _section(settings, "config_groups").values():
            if isinstance(group, dict) and _section(group, "weights").get("type") == "float":
                return f"{method} weights in {_scheme(group)}"
    return None


def what_loads(loadable: Sequence[str]) -> str:
    formats = "; ".join(_IN_WORDS.get(name, name) for name in loadable)
    return f"Serve a float checkpoint, or one in a format that loads here: {formats}."


def _section(settings: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    found = settings.get(name)
    return found if isinstance(found, dict) else {}


def _is_integer(part: Mapping[str, Any], bits: int) -> bool:
    """vllm-ascend counts only the bits, and so would take FP8 for INT8."""
    return (part.get("type", "int"), part.get("num_bits", 8)) == ("int", bits)


def _is_w8a8(group: Mapping[str, Any]) -> bool:
    weights, inputs = _section(group, "weights"), _section(group, "input_activations")
    scaling = inputs.get("strategy"), bool(inputs.get("dynamic"))
    return (
        all(_is_integer(part, 8) and part.get("symmetric", True) for part in (weights, inputs))
        and weights.get("strategy") == "channel"
        and scaling in (("tensor", False), ("token", True))
    )


def _is_w4a16(group: Mapping[str, Any]) -> bool:
    return _is_integer(_section(group, "weights"), 4) and not group.get("input_activations")


def _scheme(group: Mapping[str, Any]) -> str:
    weights, inputs = _section(group, "weights"), _section(group, "input_activations")
    details = [weights.get("type", "int"), f"scales per {weights.get('strategy')}"]
    if not (weights.get("symmetric", True) and inputs.get("symmetric", True)):
        details.append("asymmetric")
    return (
        f"W{weights.get('num_bits')}A{inputs.get('num_bits', 16)} ({', '.join(map(str, details))})"
    )


def _ignores_experts(settings: Mapping[str, Any]) -> bool:
    """Where in doubt, yes: the launch is then left to vLLM."""
    ignored = settings.get("ignore")
    for entry in map(str, ignored if isinstance(ignored, list) else []):
        if re.search(r"(?<!shared_)experts", entry):
            return True
        try:
            pattern = re.compile(entry[3:]) if entry.startswith("re:") else None
        except re.error:
            return True
        if pattern and any(pattern.match(f"model.layers.9.{name}") for name in _EXPERTS):
            return True
    return False
