"""Runs in a stack: what the patches add to a step that meets none of their triggers."""

from __future__ import annotations

import os
import timeit
from functools import partial
from importlib import metadata
from typing import Any

from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.runtime.edits import Site, around
from vllm_ascend_patches.runtime.hooks import Function
from vllm_ascend_patches.runtime.startup import this_process

# Between them these run both of vllm-ascend's layers, and every hook that has no switch.
EXPERIMENTS = [
    tiny("qwen2_moe", tp=2, expert_parallel=True),
    tiny("deepseek_v3", tp=2, expert_parallel=True, dtype="bfloat16"),
]
CALLS = 2000
_nanoseconds: dict[str, float] = {}


def _time_once(site: Site, call: Function, *args: Any, **kwargs: Any) -> Any:
    """Times a target's entry and hooks on a real call, around an original that returns at once."""
    result = call(*args, **kwargs)
    if site.symbol not in _nanoseconds:

        def returned(*_: Any, **__: Any) -> Any:
            return result

        twin = Site(site.symbol, site.owner, returned)
        for override in site.running(guards_only=False):
            twin.call = around(twin.call, override.wrapper)
        bare, wrapped = (
            min(timeit.repeat(partial(function, *args, **kwargs), number=CALLS, repeat=7))
            for function in (returned, twin.entry)
        )
        _nanoseconds[site.symbol] = 1e9 * (wrapped - bare) / CALLS
    return result


def probe(worker: Any) -> dict[str, float]:
    """Sets the timers before the requests, and reads them after."""
    for site in () if _nanoseconds else this_process.edits.sites.values():
        site.call = partial(_time_once, site, site.call)
    return _nanoseconds


def main() -> None:
    os.environ["VLLM_LOGGING_LEVEL"] = "ERROR"
    for experiment in EXPERIMENTS:
        stock, patched = run(experiment, "none"), run(experiment, "default")
        print(f"vLLM {metadata.version('vllm')}, {experiment}, rank 0, unpatched and patched:")
        for kind in ("operator", "collective", "host-read"):
            print(f"  {kind + 's':14}{len(stock.names(kind)):6}{len(patched.names(kind)):6}")
        timed = run(experiment.but(probe=f"{__name__}:probe"), "default").workers_after[0]["probe"]
        for name, nanoseconds in timed.items():
            print(f"  {nanoseconds:6.0f} ns  {name.partition(':')[2]}")
        if not timed:
            print("  its steps call no wrapper")


if __name__ == "__main__":
    main()
