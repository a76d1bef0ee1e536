"""Runs in a stack: the time and memory that loading the plugin takes, fixes and installs included.

Each sample is a new process that has imported what a worker imports. In a fork, copying the pages
that Python touches would take several times as long as our work.
"""

from __future__ import annotations

import compileall
import importlib
import json
import multiprocessing
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Callable

from vllm_ascend_patches.plan.installation import nearest_release
from vllm_ascend_patches.plan.shortcut import INDEX

SAMPLES = 5


def _private_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) / 1024


def _cost(work: Callable[[], object]) -> tuple[float, float]:
    memory, started = _private_megabytes(), time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started), _private_megabytes() - memory


def _start_unpatched() -> None:
    importlib.import_module("vllm.entrypoints.llm")
    for plugin in metadata.distribution("vllm-ascend").entry_points:
        if plugin.group == "vllm.general_plugins":
            plugin.load()()
    importlib.import_module(nearest_release().roles["worker"].partition(":")[0])
    importlib.import_module("vllm_ascend.ops")


def _load_plugin(selection: str) -> tuple[float, float]:
    os.environ["VLLM_ASCEND_PATCHES"] = selection
    # The emulator has imported the package's top; a server has not.
    for name in [name for name in sys.modules if name.startswith("vllm_ascend_patches")]:
        del sys.modules[name]
    return _cost(lambda: importlib.import_module("vllm_ascend_patches.plugin").register())


def _sample(package: str, title: str) -> dict[str, tuple[float, float]]:
    unpatched = _cost(_start_unpatched)
    sys.path.insert(0, package)
    costs = {"a worker's own imports": unpatched, "added by none": _load_plugin("none")}
    return {**costs, title: _load_plugin("default")}


def _copy_package(folder: Path, times: int) -> None:
    """With each release so many times over. The twins have other versions and other sources."""
    source = Path(importlib.import_module("vllm_ascend_patches").__path__[0])
    package = Path(shutil.copytree(source, folder / source.name))
    matrix = (package / "compat_matrix.yaml").read_text()
    index = json.loads((package / INDEX).read_text())
    entries, releases = matrix.partition("\nreleases:\n")[2], dict(index)
    for number in range(1, times):
        matrix += re.sub(r'(vllm-ascend: ")0', rf"\g<1>{number}", entries)
        for key, (name, *_) in releases.items():
            twin = f"{number}{name[1:]}"
            index[f"{number}{key}"] = [twin]
            shutil.copytree(package / "releases" / name, package / "releases" / twin)
    (package / "compat_matrix.yaml").write_text(matrix)
    (package / INDEX).write_text(json.dumps(index))
    compileall.compile_dir(package, quiet=1)


def main() -> None:
    os.environ["VLLM_LOGGING_LEVEL"] = "CRITICAL"
    samples: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        titles = {1: "added by the default set", 10: "the same, 10 x the releases"}
        for times in titles:
            _copy_package(Path(folder, str(times)), times)
        for times in [*titles] * SAMPLES:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as new_process:
                sample = new_process.submit(_sample, f"{folder}/{times}", titles[times])
                for name, cost in sample.result().items():
                    samples.setdefault(name, []).append(cost)
    costs = {name: tuple(map(statistics.median, zip(*each))) for name, each in samples.items()}
    for name, (milliseconds, megabytes) in costs.items():
        share = milliseconds / next(iter(costs.values()))[0]
        each_ms = [each[0] for each in samples[name]]
        print(
            f"{name:28}{milliseconds:8.1f} ms {megabytes:6.1f} MB {share:8.2%} of the imports"
            f" (samples from {min(each_ms):.1f} to {max(each_ms):.1f} ms)"
        )


if __name__ == "__main__":
    main()
