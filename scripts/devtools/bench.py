"""Measure what the package adds to a process's start and to a step, beside stock in one run."""

from __future__ import annotations

import argparse
import subprocess
import time
from pathlib import Path

from devtools import stack
from devtools.workspace import clean_environment, run


def _list_seconds(program: Path) -> float:
    started = time.perf_counter()
    subprocess.run([program, "list"], env=clean_environment(), capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="default: 0.10.2 0.12.0")
    releases = parser.parse_args().releases or ["0.10.2", "0.12.0"]
    if unknown := set(releases) - set(stack.pins_by_release()):
        parser.error(f"{min(unknown)} is not one of {', '.join(stack.pins_by_release())}")
    stack.build(releases)
    for release in releases:
        stack.install_checkout(release)
        programs = stack.location(release) / "bin"
        seconds = min(_list_seconds(programs / "vllm-ascend-patches") for _ in range(5))
        print(f"\n== vLLM {release}\n`list` takes {seconds:.2f} s", flush=True)
        for script in ("bench_startup.py", "bench_step.py"):
            inside = (programs / "python", "-P", Path(__file__).with_name(script))
            run(programs / "vllm-ascend-patches", "emulate", "--", *inside)


if __name__ == "__main__":
    main()
