"""The traffic test: the servers of a release, and what each must show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.lab.experiment import BLOCK, Experiment, Request, served
from vllm_ascend_patches.lab.jobs import Job
from vllm_ascend_patches.lab.records import Run
from vllm_ascend_patches.lab.stamps import Stamps
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.lab.traffic import mix
from vllm_ascend_patches.plan.matrix import in_range

_ROOM = 3 * BLOCK
_FEW_HEADS = {"num_attention_heads": 2, "num_key_value_heads": 2}  # fp16 is slow on a CPU


def cases(release: str) -> list[Experiment]:
    chunks: dict[str, Any] = {"max-num-batched-tokens": 160}
    whole: dict[str, Any] = {"max-num-batched-tokens": _ROOM}
    if in_range(release, "<0.12"):
        whole["additional-config"] = {"ascend_scheduler_config": {"enabled": True}}
    if in_range(release, "==0.10.2"):  # by default, it splits no prompt but DeepSeek's
        chunks["additional-config"] = {"ascend_scheduler_config": {"enable_chunked_prefill": True}}
    servers = [
        _server(0, "qwen3_moe", whole, blocks=12, tp=2, expert_parallel=True),
        _server(1, "qwen3_moe", {**chunks, "data-parallel-size": 2}, blocks=8, eager=False),
        _server(2, "mixtral", {**chunks, "max-num-batched-tokens": 96}, blocks=8, pp=2),
        _server(3, "deepseek_v3", chunks, blocks=12),  # MLA reorders the batch
    ]
    ahead = {"max-num-batched-tokens": 160, "async-scheduling": True}
    if in_range(release, ">=0.12"):
        # It is the default from 0.18 on, so there one server does without it.
        in_turn = {**chunks, "async-scheduling": False} if in_range(release, ">=0.18") else chunks
        return [*servers, _with_mtp(release, "2-drafts", in_turn), _with_mtp(release, "", ahead)]
    if in_range(release, ">=0.10"):  # for DeepSeek, 0.10.2 keeps vLLM's scheduler, which runs ahead
        servers.append(_server(5, "deepseek_v3", ahead, blocks=8, waves=2))
    return [*servers, _with_mtp(release, "", whole)]


def _server(
    seed: int, model: str, flags: dict[str, Any], blocks: int, waves: int = 4, **layout: Any
) -> Experiment:
    sizes = {"max-model-len": _ROOM, "max-num-seqs": 16, "num-gpu-blocks-override": blocks}
    options = {**sizes, **flags}
    return served(
        model, _waves(seed, waves), options=options, config=_FEW_HEADS, answer_within=90, **layout
    )


def _with_mtp(release: str, words: str, flags: dict[str, Any]) -> Experiment:
    """ngram would draft for few of these requests, as most ask for log-probabilities."""
    server = _server(4, "deepseek_v3", flags, blocks=12, waves=1)  # its shape is slow
    drafting = in_mode(f"deepseek_v3 1 1 1 - a2 eager bfloat16 mtp {words}")
    launch = drafting.but(options={**server.launch.options, "dtype": "bfloat16"}).launch
    # Only the drafts for plain requests are counted and checked.
    held = replace(launch, release=release)
    waves = [[mix.as_taken_by(held, each) for each in wave] for wave in server.requests]
    return replace(server, launch=launch, requests=[*drafting.requests, *waves])


def _waves(seed: int, count: int) -> list[list[Request]]:
    """At the end a client tries again under the same id."""
    again = [[Request(length, 3).asking(request_id="again")] for length in (_ROOM - 3, 7)]
    return [*mix.waves(seed, count, size=31, room=_ROOM), *again]


def jobs(stamps: Stamps) -> list[Job]:
    return [
        Job(_name(case), "patched", case, "default", stamps.stamp(case, "default"))
        for case in cases(stamps.release.name)
    ]


def _name(case: Experiment) -> str:
    is_ahead = case.launch.switch("async-scheduling")
    return " ".join(filter(None, [str(case), case.launch.speculation, "async" * is_ahead]))


def problems(job: Job, run: Run) -> Iterator[str]:
    if run.verdict != "right":
        yield f"it was {run.verdict}. {run.detail}"
    elif run.served["requests"] != sum(map(len, job.experiment.requests)):
        yield f"only {run.served['requests']} requests were checked"
    elif job.experiment.launch.speculation and run.lacks_drafts:
        yield "it did not both accept and reject drafts"
    else:
        yield from (f"it had no {name}" for name, count in run.served.items() if not count)
