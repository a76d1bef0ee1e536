"""Runs in a stack: what the patches add to a step that meets none of their triggers."""

from __future__ import annotations

import os
import sys
import timeit
from dataclasses import replace
from functools import partial
from importlib import metadata
from typing import Any

from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.shortcut import default_plan
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.overrides import Function, Override, awake, load_overrides
from vllm_ascend_patches.verify.case import Launch
from vllm_ascend_patches.verify.runner import run

# Between them these run both of vllm-ascend's layers, and every wrapper that is never dormant.
LAUNCHES = [
    Launch("qwen2_moe", tp=2, expert_parallel=True),
    Launch("deepseek_v3", tp=2, expert_parallel=True, dtype="bfloat16"),
]
CALLS = 2000
_nanoseconds: dict[str, float] = {}


def _time_once(name: str, override: Override, original: Function, *args: Any, **kwargs: Any) -> Any:
    """Times the wrapper on a real call's arguments, around an original that returns at once."""
    result = original(*args, **kwargs)
    if name not in _nanoseconds:

        def returned(*_: Any, **__: Any) -> Any:
            return result

        bare, wrapped = (
            min(timeit.repeat(partial(function, *args, **kwargs), number=CALLS, repeat=7))
            for function in (returned, Edits().plain_function(override, returned))
        )
        _nanoseconds[name] = 1e9 * (wrapped - bare) / CALLS
    return result


def probe(worker: Any) -> dict[str, float]:
    """Sets the timers before the requests, and reads them after."""
    plan = default_plan({})
    assert plan, "run scripts/fingerprint"
    for fix in () if _nanoseconds else plan[0]:
        for override in load_overrides(fix):
            module = sys.modules.get(module_of(override.symbol))
            if module and override.mode == "wraps" and (not override.dormant or fix.patch in awake):
                name = f"{fix.patch}: {override.symbol.partition(':')[2]}"
                timer = Override(override.symbol, "wraps", partial(_time_once, name, override))
                Edits().install(name, module, timer)
    return _nanoseconds


def main() -> None:
    os.environ["VLLM_LOGGING_LEVEL"] = "ERROR"
    for launch in LAUNCHES:
        stock, patched = run(launch, "none"), run(launch, "default")
        print(f"vLLM {metadata.version('vllm')}, {launch}, rank 0, stock and patched:")
        for kind in ("operator", "collective", "host-read"):
            print(f"  {kind + 's':14}{len(stock.names(kind)):6}{len(patched.names(kind)):6}")
        timed = run(replace(launch, probe=f"{__name__}:probe"), "default").workers_after[0]["probe"]
        for name, nanoseconds in timed.items():
            print(f"  {nanoseconds:6.0f} ns  {name}")
        if not timed:
            print("  its steps call no wrapper")


if __name__ == "__main__":
    main()
