"""Runs in a stack: counts what rank 0 does in one decode step of a scenario."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from vllm_ascend_patches.verify.case import Launch, Request
from vllm_ascend_patches.verify.eplb import shuffled_map, with_map


class Scenario(NamedTuple):
    release: str
    launch: Launch
    upstream: str | None  # the first stack with upstream's own fix
    scales: bool = False


def _over_dp(model: str, ranks: int = 2, **settings: Any) -> Launch:
    requests = [[Request(8, 3)]] * ranks
    return Launch(model, dtype="float16", requests=requests, quick=True, **settings)


def _over_tp(model: str, ranks: int = 2, soc: str = "a3", **settings: Any) -> Launch:
    return replace(_over_dp(model, 1, **settings), soc=soc, tp=ranks, expert_parallel=True)


def scenarios(ranks: int = 2) -> dict[str, Scenario]:
    """By the id of each patch that runs in a step."""
    groups, scaled = {"n_group": 4, "topk_group": 2}, {"routed_scaling_factor": 2.5}
    placed = with_map(_over_tp("qwen3_moe", soc="a2", w8a8=True), shuffled_map(2, redundant=4))
    return {
        "dp-token-exchange": Scenario(
            "0.9.2", _over_dp("qwen2_moe", ranks, expert_parallel=True), "0.10.1.1", True
        ),
        "dp-eager-metadata-sync": Scenario("0.10.1.1", _over_dp("qwen3_moe"), "0.10.2"),
        "dp-tp1-result-unset": Scenario(
            "0.9.2", _over_dp("deepseek_v3", expert_parallel=True), "0.10.0"
        ),
        "dp-idle-rank-step": Scenario("0.9.2", _over_dp("deepseek_v3"), "0.10.0"),
        "shared-expert-tp-sum": Scenario("0.10.2", _over_tp("qwen2_moe", ranks), "0.12.0", True),
        "routed-output-summed-twice": Scenario("0.12.0", _over_tp("dots1"), None),
        "quantized-generic-layer": Scenario(
            "0.10.2", _over_tp("glm4_moe", soc="a2", w8a8=True), "0.12.0"
        ),
        "expert-routing-rule": Scenario(
            "0.10.2", _over_tp("glm4_moe", soc="a2", config=groups), "0.12.0"
        ),
        "deepseek-fp16-scale": Scenario(
            "0.10.2", _over_dp("deepseek_v3", 1, config=scaled), "0.12.0"
        ),
        "model-routing-function": Scenario("0.10.2", _over_tp("llama4_text"), None),
        "eplb-all-gather-placement": Scenario("0.12.0", placed, None),
        "eplb-static-map-ignored": Scenario(
            "0.10.2", with_map(_over_tp("qwen3_moe"), shuffled_map(2)), None
        ),
    }


_measured: dict[str, Any] = {}


def probe(worker: Any) -> dict[str, Any]:
    """Meters each step that has tokens. The last is a decode step."""
    from torch.profiler import profile

    from vllm_ascend_patches.emulator import meter

    execute = worker.execute_model

    def metered(step: Any) -> Any:
        if not step.total_num_scheduled_tokens:
            return execute(step)
        with meter.recording() as events, profile(profile_memory=True) as profiler:
            output = execute(step)
        records: Any = profiler.profiler
        changes = [each for each in records.kineto_results.events() if each.name() == "[memory]"]
        changes.sort(key=lambda each: each.start_ns())
        _measured.update(
            collectives=sum(each.kind == "collective" for each in events),
            bytes=sum(each.bytes_sent for each in events),
            operators=sum(each.kind == "operator" for each in events),
            host_reads=sum(each.kind == "host-read" for each in events),
            peak_kb=max(accumulate(each.nbytes() for each in changes)) // 1024,
        )
        return output

    worker.execute_model = metered
    return _measured


def main() -> None:
    """Arguments are PATCH:RANKS:SELECTION. The last line printed has the counts of each."""
    from vllm_ascend_patches.verify.runner import run

    os.environ["VLLM_LOGGING_LEVEL"] = "ERROR"
    found = {}
    for job in sys.argv[1:]:
        patch, ranks, selection = job.split(":")
        launch = replace(scenarios(int(ranks))[patch].launch, probe=f"{__name__}:probe")
        outcome = run(launch, selection)
        counts = outcome.workers_after[0]["probe"] if outcome.workers_after else {}
        found[job] = {"verdict": outcome.verdict, **counts}
    print(json.dumps(found))


if __name__ == "__main__":
    main()
