"""Runs in a stack: counts what the last rank does in the last step of a scenario."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from functools import partial
from itertools import accumulate
from typing import Any

from torch.profiler import profile

from devtools.bench_scenarios import find_scenario
from vllm_ascend_patches.emulator import meter, observer
from vllm_ascend_patches.lab.runner import run

_last_step: Counter[str] = Counter()


def _enter_model(*_: Any) -> None:
    meter.start()


def _leave_model(*_: Any) -> None:
    _last_step.update(f"{each.kind} in the model" for each in meter.stop())


def _metered(function: Any, *args: Any) -> Any:
    with (
        meter.recording() as events,
        observer.counting() as launched,
        profile(profile_memory=True) as profiler,
    ):
        output = function(*args)
    _last_step.update(each.kind for each in events)
    _last_step["device operator"] += sum(launched.values())
    _last_step["bytes"] += sum(each.bytes_sent for each in events)
    records: Any = profiler.profiler
    changes = [each for each in records.kineto_results.events() if each.name() == "[memory]"]
    changes.sort(key=lambda each: each.start_ns())
    peak = max(accumulate(each.nbytes() for each in changes), default=0) // 1024
    _last_step["peak kB"] = max(_last_step["peak kB"], peak)
    return output


def probe(worker: Any) -> dict[str, int]:
    """Meters each step that has tokens, and the model's part of it."""
    execute, model = worker.execute_model, worker.model_runner.get_model()

    def execute_metered(step: Any) -> Any:
        if not step.total_num_scheduled_tokens:
            return execute(step)
        _last_step.clear()
        with (
            model.register_forward_pre_hook(_enter_model),
            model.register_forward_hook(_leave_model),
        ):
            return _metered(execute, step)

    worker.execute_model = execute_metered
    if hasattr(worker, "sample_tokens"):  # later releases sample in a call of its own
        worker.sample_tokens = partial(_metered, worker.sample_tokens)
    return _last_step


def main() -> None:
    """Arguments are PATCH:RANKS:SIDE. The last line printed has the counts of each."""
    os.environ["VLLM_LOGGING_LEVEL"] = "ERROR"
    found = {}
    for job in sys.argv[1:]:
        patch, ranks, side = job.split(":")
        experiment = find_scenario(patch, int(ranks)).experiment.but(probe=f"{__name__}:probe")
        if side == "upstream":  # there the built-in model does what the plugin's did
            experiment = experiment.but(plugin=None)
        outcome = run(experiment, "default" if side == "ours" else "none")
        workers = outcome.workers_after
        found[job] = {**workers[-1]["probe"], **outcome.drafts} if workers else None
        if side != "unpatched" and outcome.verdict != "right":
            sys.exit(f"{job} ended as {outcome.verdict}: {outcome.detail}")
    print(json.dumps(found))


if __name__ == "__main__":
    main()
