"""What a launch knows of its model: its configuration, its quantization and its routing bias."""

from __future__ import annotations

import json
import os
import re
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

from vllm_ascend_patches.plan.files import read_bytes

DESCRIPTION = "quant_model_description.json"
_MOST_BYTES = 256 * 2**20  # DeepSeek-V3's description has about 15 MB
# Its entry in an index or a header. Parsing the 100,000 others would take most of audit's time.
_BIAS = re.compile(rb'e_score_correction_bias"\s*:\s*("[^"]*"|\{[^}]*\})')


class Unknown(Exception):
    """A fact that cannot be worked out. The message says what would settle it."""


class Checkpoint(Protocol):
    def config(self) -> dict[str, Any]: ...

    def has_description(self) -> bool: ...

    def description(self) -> dict[str, Any]:
        """How each tensor is quantized."""

    def largest_bias(self) -> float:
        """The largest size of a value in the routing bias."""


class OnDisk:
    """The checkpoint that a command names."""

    def __init__(self, name: str | Unknown, environment: Mapping[str, str], start: str) -> None:
        """`start` is the server's working directory."""
        self._name = name
        self._folder = None if isinstance(name, Unknown) else _find(name, environment, start)

    def config(self) -> dict[str, Any]:
        return self._json("config.json")

    def has_description(self) -> bool:
        return os.path.exists(self._file(DESCRIPTION))

    def description(self) -> dict[str, Any]:
        return self._json(DESCRIPTION)

    def largest_bias(self) -> float:
        """Reads only the headers of the weight files, and those few small tensors."""
        files = sorted(self._file("").glob("*.safetensors"))
        try:
            for index in self._file("").glob("*.safetensors.index.json"):
                homes = _bias_entries(read_bytes(index, _MOST_BYTES))
                files = sorted(set(map(self._file, homes)))
            return max(abs(value) for file in files for value in _biases(file))
        except (OSError, ValueError, LookupError, TypeError, struct.error) as error:
            raise Unknown(f"the weights of {self._name}, for its routing bias") from error

    def _file(self, name: str) -> Path:
        if isinstance(self._name, Unknown):
            raise self._name
        if self._folder is None:
            raise Unknown(f"the model {self._name} on disk: a folder with its config.json")
        return self._folder / name

    def _json(self, name: str) -> dict[str, Any]:
        try:
            data = json.loads(read_bytes(self._file(name), _MOST_BYTES))
        except (OSError, ValueError, RecursionError) as error:
            problem = getattr(error, "strerror", None) or error
            raise Unknown(f"a readable {self._file(name)} ({problem})") from error
        if not isinstance(data, dict):
            raise Unknown(f"a JSON object in {self._file(name)}")
        return data


def _find(name: str, environment: Mapping[str, str], start: str) -> Path | None:
    """A folder, or a model that Hugging Face or ModelScope has already downloaded."""
    if os.path.isdir(folder := os.path.join(start, os.path.expanduser(name))):
        return Path(folder)
    cache = Path(os.path.expanduser(environment.get("XDG_CACHE_HOME", "~/.cache")))
    hub = environment.get("HF_HUB_CACHE") or Path(
        environment.get("HF_HOME", cache / "huggingface"), "hub"
    )
    scope = Path(environment.get("MODELSCOPE_CACHE", cache / "modelscope/hub"))
    candidates = [scope / "models" / name, scope / name]
    try:
        repository = Path(hub, "models--" + name.replace("/", "--"))
        revision = read_bytes(repository / "refs/main").decode().strip()
        candidates.insert(0, repository / "snapshots" / revision)
    except (OSError, ValueError):
        pass
    return next((each for each in candidates if os.path.isfile(each / "config.json")), None)


def _bias_entries(table: bytes) -> list[Any]:
    return [json.loads(entry) for entry in _BIAS.findall(table)]


def _biases(file: Path) -> Iterator[float]:
    with file.open("rb") as stream:
        (length,) = struct.unpack("<Q", stream.read(8))
        for tensor in _bias_entries(stream.read(min(length, _MOST_BYTES))):
            start, end = tensor["data_offsets"]
            stream.seek(8 + length + start)
            data = stream.read(min(end - start, 2**16))
            if tensor["dtype"] == "BF16":  # the upper half of a float32
                data = b"".join(b"\0\0" + data[n : n + 2] for n in range(0, len(data), 2))
            code = {"F32": "<f", "BF16": "<f", "F16": "<e"}[tensor["dtype"]]
            yield from (value for (value,) in struct.iter_unpack(code, data))
