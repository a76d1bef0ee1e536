"""Runs in a stack: what the patches add to a step that meets none of their triggers."""

from __future__ import annotations

import os
import sys
import timeit
from dataclasses import replace
from functools import partial
from typing import Any

from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.overrides import Function, Override, load_overrides
from vllm_ascend_patches.verify.case import Launch
from vllm_ascend_patches.verify.runner import run

LAUNCH = Launch("qwen2_moe", soc="a2", tp=2, expert_parallel=True)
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
    if not _nanoseconds:
        for patch, _, _, variant in make_plan(load_catalog(), find_current(), {}).having(
            State.ACTIVE
        ):
            for override in load_overrides(patch, variant) if variant else ():
                module = sys.modules.get(module_of(override.symbol))
                if module and override.mode == "wraps":
                    name = f"{patch.id}: {override.symbol.partition(':')[2]}"
                    timer = override._replace(function=partial(_time_once, name, override))
                    Edits().install(name, module, timer)
    return _nanoseconds


def main() -> None:
    os.environ["VLLM_LOGGING_LEVEL"] = "ERROR"
    stock, patched = run(LAUNCH, "none"), run(LAUNCH, "default")
    print(f"{LAUNCH}, rank 0, stock and patched:")
    for kind in ("operator", "collective", "host-read"):
        print(f"  {kind + 's':14}{len(stock.names(kind)):6}{len(patched.names(kind)):6}")
    print("each wrapper that those steps call:")
    timed = run(replace(LAUNCH, probe=f"{__name__}:probe"), "default")
    for name, nanoseconds in timed.workers_after[0]["probe"].items():
        print(f"  {nanoseconds:6.0f} ns  {name}")


if __name__ == "__main__":
    main()
