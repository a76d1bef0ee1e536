"""The file behind `expert_map_path` and `expert_map_record_path`."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from vllm_ascend_patches.eplb.placement import Placement, find_flaw

# About twenty times a recording of 61 layers on 320 devices.
MAX_BYTES = 64 * 2**20


class MapFileError(ValueError):
    def __init__(self, path: object, problem: str) -> None:
        super().__init__(path, problem)

    def __str__(self) -> str:
        return "Expert map {}: {}.".format(*self.args)


class _Problem(Exception):
    """A MapFileError that does not know its file yet."""


class MapFile(NamedTuple):
    path: str
    layers: list[list[list[int]]]  # by layer, device and slot
    # A file may number from any start, such as a model's first MoE layer. Messages use its ids.
    first_layer: int
    first_devices: list[int]

    def check_devices(self, ranks: int) -> None:
        for layer, devices in enumerate(self.layers, self.first_layer):
            if len(devices) != ranks:
                raise MapFileError(
                    self.path,
                    f"layer {layer} has {len(devices)} devices, but the expert-parallel size is "
                    f"{ranks} (DP x TP with --enable-expert-parallel, else 1)",
                )

    def check_layers(self, layers: int, most_extra: float) -> None:
        listed = len(self.layers)
        if not layers <= listed <= layers + most_extra:
            problem = f"it lists {listed} layers, but the model has {layers} MoE layers"
            raise MapFileError(self.path, problem)

    def check_experts(self, experts: int) -> None:
        sizes = Counter(len(held) for devices in self.layers for held in devices)
        slots = sizes.most_common(1)[0][0]
        for index, devices in enumerate(self.layers):
            if flaw := find_flaw(devices, experts, slots, self.first_devices[index]):
                raise MapFileError(self.path, f"in layer {self.first_layer + index}, {flaw}")


def read(path: str) -> MapFile:
    """Layers and devices come in the order of their ids. The `check_` methods do the rest."""
    try:
        first_layer, layers = _numbered(_parse(path), "layer", "moe_layer_count", "the file")
        placements, first_devices = [], []
        for number, layer in enumerate(layers, first_layer):
            first, devices = _numbered(layer, "device", "device_count", f"layer {number}")
            first_devices.append(first)
            placements.append(
                [_experts(d, f"layer {number}, device {n}") for n, d in enumerate(devices, first)]
            )
    except _Problem as problem:
        raise MapFileError(path, str(problem)) from None
    return MapFile(path, placements, first_layer, first_devices)


def dumps(layers: Sequence[Placement]) -> bytes:
    layer_list = [
        {
            "layer_id": layer,
            "device_count": len(devices),
            "device_list": [
                {"device_id": device, "device_expert": list(held)}
                for device, held in enumerate(devices)
            ],
        }
        for layer, devices in enumerate(layers)
    ]
    return json.dumps({"moe_layer_count": len(layers), "layer_list": layer_list}, indent=1).encode()


def _parse(path: object) -> Any:
    if not isinstance(path, (str, os.PathLike)):
        raise _Problem("expert_map_path must be the name of a file")
    file = Path(path)
    try:
        if not file.exists():
            raise _Problem(f"the file does not exist on this node (looked for {file.absolute()})")
        if not file.is_file():
            raise _Problem("it is not a regular file")
        if file.stat().st_size > MAX_BYTES:
            raise _Problem(f"the file is larger than the limit of {MAX_BYTES // 2**20} MiB")
        data = file.read_bytes()
        if not data.strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff"):  # white space and byte order marks
            raise _Problem("the file is empty")
        # Given bytes, json tells UTF-8, UTF-16 and UTF-32 apart, with or without a mark.
        return json.loads(data, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise _Problem(f"the file cannot be read ({error.strerror})") from None
    except (ValueError, RecursionError) as error:
        raise _Problem(f"the file is not valid JSON ({error})") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise _Problem(f"an object has the key {key!r} twice")
    return fields


def _numbered(parent: Any, kind: str, count_key: str, where: str) -> tuple[int, list[Any]]:
    """The lowest id among the parent's layers or devices, and those in the order of their ids."""
    items = _list(parent, f"{kind}_list", where)
    count = _whole(_field(parent, count_key, where), f"{count_key} of {where}")
    if count != len(items):
        raise _Problem(f"{where} has {count_key} {count}, but lists {len(items)} {kind}s")
    key = f"{kind}_id"
    if not any(isinstance(item, dict) and key in item for item in items):
        return 0, items  # vllm-ascend never reads the ids, so a working file may have none
    by_id = {}
    for position, item in enumerate(items, 1):
        entry = f"entry {position} of the {kind}_list of {where}"
        number = _whole(_field(item, key, entry), f"{key} of {entry}")
        if number in by_id:
            raise _Problem(f"{where} lists {kind} {number} twice")
        by_id[number] = item
    ids = range(min(by_id), min(by_id) + count)
    for number in ids:
        if number not in by_id:
            raise _Problem(f"{where} lists {kind} {max(by_id)}, but no {kind} {number}")
    return ids[0], [by_id[number] for number in ids]


def _experts(device: Any, where: str) -> list[int]:
    held = _list(device, "device_expert", where)
    return [_whole(expert, f"an expert of {where}") for expert in held]


def _field(parent: Any, key: str, where: str) -> Any:
    if not isinstance(parent, dict) or key not in parent:
        raise _Problem(f"{where} must be an object with the key {key!r}")
    return parent[key]


def _list(parent: Any, key: str, where: str) -> list[Any]:
    items = _field(parent, key, where)
    if not isinstance(items, list) or not items:
        raise _Problem(f"{key} of {where} must be a list that is not empty")
    return items


def _whole(value: object, what: str) -> int:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise _Problem(f"{what} must be a whole number, not {json.dumps(value):.40}")
