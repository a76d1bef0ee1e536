"""Runs in a stack: the time and memory that loading the plugin takes, fixes and installs included.

Each sample is a fork of one process that has imported what a worker imports.
"""

from __future__ import annotations

import importlib
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import yaml

SAMPLES = 9
_PASS_THROUGH = "override{} = wraps({!r})(lambda original, *a, **k: original(*a, **k))\n"


def _private_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) / 1024


def _load_plugin(selection: str, package: Path | None, parent: Connection) -> None:
    os.environ["VLLM_ASCEND_PATCHES"] = selection
    # The emulator has imported the package's top; a server has not.
    for name in [name for name in sys.modules if name.startswith("vllm_ascend_patches")]:
        del sys.modules[name]
    if package:
        sys.path.insert(0, str(package))
    memory, started = _private_megabytes(), time.perf_counter()
    importlib.import_module("vllm_ascend_patches.plugin").register()
    parent.send((1000 * (time.perf_counter() - started), _private_megabytes() - memory))


def _cost(selection: str, package: Path | None = None) -> tuple[float, float]:
    samples = []
    for _ in range(SAMPLES):
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.Process(target=_load_plugin, args=(selection, package, theirs))
        process.start()
        theirs.close()
        samples.append(ours.recv())
        process.join()
    milliseconds, megabytes = map(statistics.median, zip(*samples))
    return milliseconds, megabytes


def _copy_with_ten_times_the_patches(folder: Path) -> None:
    """Each patch gets nine twins with its targets and witnesses, and wrappers that do nothing."""
    source = Path(importlib.import_module("vllm_ascend_patches").__path__[0])
    subprocess.run(["cp", "-rL", source, folder], check=True)
    for patch in sorted((folder / source.name / "patches").glob("*/manifest.yaml")):
        manifest = yaml.safe_load(patch.read_text())
        for number in range(9):
            twin = patch.parent.with_name(f"{patch.parent.name}_{number}")
            twin.mkdir()
            for variant in manifest["variants"]:
                variant["wraps"] = variant.get("wraps", []) + variant.pop("replaces", [])
                (twin / variant["fix"]).write_text(
                    "from vllm_ascend_patches.runtime.overrides import wraps\n"
                    + "".join(_PASS_THROUGH.format(*each) for each in enumerate(variant["wraps"]))
                )
            manifest["id"] = twin.name.replace("_", "-")
            (twin / "manifest.yaml").write_text(yaml.safe_dump(manifest))
            (twin / "fingerprints.json").write_bytes(
                patch.with_name("fingerprints.json").read_bytes()
            )


def main() -> None:
    os.environ["VLLM_LOGGING_LEVEL"] = "ERROR"
    started = time.perf_counter()
    for module in ("vllm.entrypoints.llm", "vllm_ascend.worker.worker_v1", "vllm_ascend.ops"):
        importlib.import_module(module)
    stock = 1000 * (time.perf_counter() - started), _private_megabytes()
    with tempfile.TemporaryDirectory() as folder:
        _copy_with_ten_times_the_patches(Path(folder))
        costs = {
            "none": _cost("none"),
            "default": _cost("default"),
            "default, 10 x the patches": _cost("default", Path(folder)),
        }
    print(f"{'start-up, stock':38}{stock[0]:8.1f} ms {stock[1]:6.1f} MB")
    for name, (milliseconds, megabytes) in costs.items():
        share = f"{milliseconds / stock[0]:.2%} of stock's time"
        print(f"{f'added by {name}':38}{milliseconds:8.1f} ms {megabytes:6.1f} MB  {share}")


if __name__ == "__main__":
    main()
