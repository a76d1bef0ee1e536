"""Runs in a stack: the time and memory that loading the plugin takes, fixes and installs included.

Each sample is a new process that has imported what a worker imports. In a fork, copying the pages
that Python touches would take several times as long as our work.
"""

from __future__ import annotations

import compileall
import importlib
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Callable

import yaml

from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.shortcut import PLANS

SAMPLES = 5
_PASS_THROUGH = "override{} = wraps({!r})(lambda original, *a, **k: original(*a, **k))\n"


def _private_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) / 1024


def _cost(work: Callable[[], object]) -> tuple[float, float]:
    memory, started = _private_megabytes(), time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started), _private_megabytes() - memory


def _start_as_stock() -> None:
    importlib.import_module("vllm.entrypoints.llm")
    for plugin in metadata.distribution("vllm-ascend").entry_points:
        if plugin.group == "vllm.general_plugins":
            plugin.load()()
    importlib.import_module("vllm_ascend.worker.worker_v1")
    importlib.import_module("vllm_ascend.ops")


def _load_plugin(selection: str) -> tuple[float, float]:
    os.environ["VLLM_ASCEND_PATCHES"] = selection
    # The emulator has imported the package's top; a server has not.
    for name in [name for name in sys.modules if name.startswith("vllm_ascend_patches")]:
        del sys.modules[name]
    return _cost(lambda: importlib.import_module("vllm_ascend_patches.plugin").register())


def _sample(larger_package: str | None) -> dict[str, tuple[float, float]]:
    stock = _cost(_start_as_stock)
    if larger_package:
        sys.path.insert(0, larger_package)
        return {"added by 10 x the patches": _load_plugin("default")}
    return {
        "stock's imports": stock,
        "added by none": _load_plugin("none"),
        "added by the default set": _load_plugin("default"),
    }


def _copy_with_ten_times_the_patches(folder: Path) -> None:
    """Each patch gets nine twins with its targets and witnesses, and wrappers that do nothing."""
    sys.path.append(str(Path(__file__).parents[1]))
    from devtools import default_plans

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
    package = folder / source.name
    (package / PLANS).write_text(default_plans.render(package, [find_current()]))


def main() -> None:
    os.environ["VLLM_LOGGING_LEVEL"] = "CRITICAL"
    samples: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        _copy_with_ten_times_the_patches(Path(folder))
        compileall.compile_dir(folder, quiet=1)
        for package in [None, folder] * SAMPLES:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as new_process:
                for name, cost in new_process.submit(_sample, package).result().items():
                    samples.setdefault(name, []).append(cost)
    costs = {name: tuple(map(statistics.median, zip(*each))) for name, each in samples.items()}
    for name, (milliseconds, megabytes) in costs.items():
        share = milliseconds / next(iter(costs.values()))[0]
        times = [each[0] for each in samples[name]]
        print(
            f"{name:28}{milliseconds:8.1f} ms {megabytes:6.1f} MB {share:8.2%} of stock's time"
            f" (samples from {min(times):.1f} to {max(times):.1f} ms)"
        )


if __name__ == "__main__":
    main()
