"""Times `list`, and `audit` of a checkpoint whose tables are as long as DeepSeek-V3's in W8A8."""

from __future__ import annotations

import json
import struct
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from devtools.workspace import clean_environment
from vllm_ascend_patches.launch.checkpoint import DESCRIPTION

_LAYERS, _EXPERTS = 61, 256
_CONFIG = {
    "model_type": "deepseek_v3",
    "num_hidden_layers": _LAYERS,
    "n_routed_experts": _EXPERTS,
    "topk_method": "noaux_tc",
}


def print_times(program: Path) -> None:
    print(f"list  {_seconds(program, 'list'):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        _write_tables(Path(folder))
        launch = (
            "vllm",
            "serve",
            folder,
            "-tp=8",
            "--enable-expert-parallel",
            "--quantization=ascend",
            "--enforce-eager",
        )
        print(f"audit {_seconds(program, 'audit', '--soc=a3', *launch):.2f} s", flush=True)


def _seconds(program: Path, *words: str) -> float:
    def once() -> float:
        started = time.perf_counter()
        result = subprocess.run(
            [program, *words], env=clean_environment(), capture_output=True, text=True, check=False
        )
        if result.returncode or result.stderr:
            sys.exit(f"{words[0]} ended with {result.returncode}: {result.stdout}{result.stderr}")
        return time.perf_counter() - started

    return min(once() for _ in range(5))


def _write_tables(folder: Path) -> None:
    """Of the weights themselves audit reads only the routing bias."""
    homes: dict[str, str] = {}
    parts = list(
        product(
            range(_EXPERTS), ("gate", "up", "down"), ("weight", "weight_scale", "weight_offset")
        )
    )
    bias = {"dtype": "F32", "shape": [_EXPERTS], "data_offsets": [0, 4 * _EXPERTS]}
    for layer in range(_LAYERS):
        block, file = f"model.layers.{layer}.mlp", f"{layer}.safetensors"
        names = [f"{block}.experts.{n}.{matrix}_proj.{kind}" for n, matrix, kind in parts]
        names.append(f"{block}.gate.e_score_correction_bias")
        header = json.dumps(dict.fromkeys(names, bias)).encode()
        (folder / file).write_bytes(struct.pack("<Q", len(header)) + header + bytes(4 * _EXPERTS))
        homes.update(dict.fromkeys(names, file))
    tables = {
        "config.json": _CONFIG,
        "model.safetensors.index.json": {"weight_map": homes},
        DESCRIPTION: dict.fromkeys(homes, "W8A8_DYNAMIC"),
    }
    for name, table in tables.items():
        (folder / name).write_text(json.dumps(table, indent=2))
