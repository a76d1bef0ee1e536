"""Shrinks a model's depth, widths and vocabulary, and keeps all that chooses upstream's path."""

from __future__ import annotations

import contextlib
import copy
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.differences import Differences
from vllm_ascend_patches.launch.features import FEATURES, GRAPH_HEADS
from vllm_ascend_patches.launch.model import HEADS, HIDDEN_SIZE, KV_HEADS, LAYERS, Launch
from vllm_ascend_patches.launch.shaped import VOCABULARY, Shaped
from vllm_ascend_patches.launch.transfer import side

_HIDDEN_SIZES = (256, 512, 1024)
_MLA_HEADS_PER_RANK, _KV_HEADS_PER_RANK, _HEADS_PER_KV_HEAD = 4, 2, 2
_MOST_LAYER_FORMATS = 3
_WIDTH = re.compile(r"intermediate_size|ffn_hidden_size|ffn_dim|expert_hidden_dim|^q_lora_rank$")
_LEADING_DENSE = ("first_k_dense_replace", "moe_layer_start_index", "num_dense_layers")
_PERIOD = re.compile(r"_(step|period|interval)$|^moe_layer_freq$|_every_n_layers$")
_LAYER_NUMBERS = re.compile(r"_layers$|_layer_(ids|idxs?|indices)$")
_IN_A_LAYER = re.compile(r"(.*?\.layers\.)(\d{1,9})(\..*)")
_LATER_EXPERT = re.compile(r"\.experts\.[1-9]")


def shrink_model(real: Launch, small: Launch, differences: Differences) -> Shaped:
    """`small` is the launch on fewer ranks."""
    config = _Config(real.nested_config, differences.changed)
    origins = _shrink_depth(real, config)
    _shrink_heads(real, small, config)
    config.set(HIDDEN_SIZE, _hidden_size(real, config))
    # MLAPO's kernel has the rank of the queries built in. Later decode nodes take it by default.
    kept = ["q_lora_rank"] if real.variable("VLLM_ASCEND_ENABLE_MLAPO") or side(real) else []
    for section, key in config.places():
        if _WIDTH.search(key) and section[key] and key not in kept:
            config.set([key], _narrower(section[key], small.ranks, real.ranks))
    config.set(["vocab_size"], VOCABULARY)
    for section, key in config.places():
        if key.endswith("_token_id") and section[key] is not None:
            section[key] = None if key == "pad_token_id" else 0
    if real.quantization == "ascend" and not real.checkpoint.has_description():
        del config.top["quantization_config"]
        differences.changed.append("quantization_config -> a description in a file of its own")
    return Shaped(config.top, _kinds(real, origins), _bias_offset(real, differences))


class _Config:
    def __init__(self, config: dict[str, Any], changed: list[str]) -> None:
        self.top = copy.deepcopy(config)
        self.changed = changed

    def places(self) -> Iterator[tuple[dict[str, Any], str]]:
        parts = [self.top.get(name) for name in ("attn_config", "ffn_config", "text_config")]
        for section in [self.top, *(each for each in parts if isinstance(each, dict))]:
            yield from ((section, key) for key in list(section))

    def get(self, names: Sequence[str]) -> Any:
        return next((s[key] for s, key in self.places() if key in names and s[key]), None)

    def set(self, names: Sequence[str], value: Any) -> None:
        for section, key in self.places():
            if key in names and section[key] not in (value, None):
                self.changed.append(f"{key} {_brief(section[key])} -> {_brief(value)}")
                section[key] = value


def _brief(value: Any) -> Any:
    return f"[{value[0]}, ...]" if isinstance(value, list) and len(value) > 4 else value


def _shrink_depth(real: Launch, config: _Config) -> list[int]:
    """Keeps one leading dense layer, and then each kind of layer. Returns their real numbers."""
    layers, dense = real.layers, int(real.setting(*_LEADING_DENSE))
    origins = [*range(min(dense, 1)), *range(dense, layers)]
    per_layer = [
        (section, key)
        for section, key in config.places()
        if _has_one_a_layer(key, section[key], layers)
    ]
    kinds = [repr([section[key][n] for section, key in per_layer]) for n in origins]
    periods = [s[k] for s, k in config.places() if _PERIOD.search(k) and isinstance(s[k], int)]
    depth = max(min(dense, 1) + 2, 2 * real.pp, *periods, *(kinds.index(k) + 1 for k in kinds))
    origins = origins[:depth]
    origins += _other_formats(real, origins)

    for section, key in config.places():
        if (section, key) in per_layer:
            kept = [section[key][n] for n in origins]
            section[key] = "".join(kept) if isinstance(section[key], str) else kept
        elif key in LAYERS and section[key]:
            section[key] = section[key] * len(origins) // layers
        elif _LAYER_NUMBERS.search(key) and isinstance(section[key], list):
            section[key] = [place for place, n in enumerate(origins) if n in section[key]]
        elif key in ("max_window_layers", "moe_layer_end_index") and isinstance(section[key], int):
            section[key] = min(section[key], len(origins) - key.endswith("index"))
    if len(origins) < layers:
        config.changed.append(f"{layers} layers -> {len(origins)}")
    config.set(_LEADING_DENSE, min(dense, 1))
    return origins


def _has_one_a_layer(key: str, value: Any, layers: int) -> bool:
    is_pattern = isinstance(value, str) and key.endswith("_pattern")
    return (
        (is_pattern or isinstance(value, list)) and len(value) == layers and key != "architectures"
    )


def _by_layer(real: Launch) -> dict[int, dict[str, Any]]:
    """The description's entries, with `{}` for the layer's number."""
    layers: dict[int, dict[str, Any]] = defaultdict(dict)
    for name, kind in real.description.items():
        if (parts := _IN_A_LAYER.fullmatch(name)) and not _LATER_EXPERT.search(name):
            layers[int(parts[2])][f"{parts[1]}{{}}{parts[3]}"] = kind
    depth = real.layers + real.runs_mtp_layer
    return {number: layers[number] for number in sorted(layers) if number < depth}


def _other_formats(real: Launch, origins: Sequence[int]) -> list[int]:
    """MoE layers that are quantized otherwise than those that are kept, as a last one in float."""
    layers = _by_layer(real)
    seen, others = [layers.get(number) for number in origins], []
    for number, entries in layers.items():
        if (
            number < real.layers
            and entries not in seen
            and any(".experts." in name for name in entries)
        ):
            seen.append(entries)
            others.append(number)
    return others[:_MOST_LAYER_FORMATS]


def _kinds(real: Launch, origins: Sequence[int]) -> dict[str, Any]:
    layers = _by_layer(real)
    kinds = {name: kind for name, kind in real.description.items() if ".layers." not in name}
    for place, number in enumerate([*origins, *[real.layers] * real.runs_mtp_layer]):
        if number not in layers and number < real.layers and real.description:
            raise Unknown(f"the tensors of layer {number} in the quantization's description")
        entries = layers.get(number, {})
        kinds.update({name.replace("{}", str(place)): kind for name, kind in entries.items()})
    return kinds


def _shrink_heads(real: Launch, small: Launch, config: _Config) -> None:
    """A KV head stays shared by as many ranks, and by several query heads if it was."""
    heads, kv_heads = real.heads, real.kv_heads
    if heads % real.tp or max(kv_heads, real.tp) % min(kv_heads, real.tp) or heads % kv_heads:
        return  # it does not start, and should not here
    most = _MLA_HEADS_PER_RANK if heads == kv_heads and _is_mla(real) else _KV_HEADS_PER_RANK
    if _is_mla(real) and FEATURES["torchair"].is_in(real) and heads // real.tp in GRAPH_HEADS:
        most = min(GRAPH_HEADS)
    fewer = min(max(1, kv_heads * small.tp // real.tp), most * small.tp)
    per_rank_or_kv_head = heads // max(real.tp, kv_heads)
    config.set(HEADS, max(small.tp, fewer) * min(per_rank_or_kv_head, _HEADS_PER_KV_HEAD))
    config.set(KV_HEADS, fewer)


def _is_mla(launch: Launch) -> bool:
    return bool(launch.setting("kv_lora_rank"))


def _hidden_size(real: Launch, config: _Config) -> int:
    hidden = int(real.setting(*HIDDEN_SIZE))
    if hidden == real.heads * real.head_size and not _is_mla(real):
        return int(config.get(HEADS)) * real.head_size  # vLLM may derive the heads' size from it
    has_odd_groups = FEATURES["odd-groups"].is_in
    for size in _HIDDEN_SIZES:
        narrow = replace(real, checkpoint=Shaped({**real.config, "hidden_size": size}))
        if size < hidden and has_odd_groups(narrow) == has_odd_groups(real):
            return size
    return hidden


def _narrower(width: Any, ranks: int, real_ranks: int) -> Any:
    """The ranks divide the new width if, and only if, they divide the real one."""
    if isinstance(width, list):
        return [_narrower(each, ranks, real_ranks) for each in width]
    if not isinstance(width, int) or width % real_ranks:
        return width
    return min(width, math.lcm(64, 4 * ranks))


def _bias_offset(real: Launch, differences: Differences) -> float:
    if not FEATURES["routing-bias"].is_in(real):
        return 0
    with contextlib.suppress(Unknown):
        largest = real.checkpoint.largest_bias()
        return round(largest, 1) if FEATURES["large-bias"].is_in(real) else 0
    differences.changed.append(
        "the routing bias is small, as there are no weights to tell its size"
    )
    return 0
