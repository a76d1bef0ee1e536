"""The reports that `show` prints for upstream, and docs/upstream.md, which lists them."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator

from devtools.newest import Reading, read_newest
from devtools.patches_page import escaped
from devtools.recorded import Recorded
from vllm_ascend_patches.lab.experiment import Experiment, Request
from vllm_ascend_patches.lab.jobs import Job
from vllm_ascend_patches.lab.records import Run
from vllm_ascend_patches.lab.reproducers import evidence
from vllm_ascend_patches.lab.respelling import in_later_words
from vllm_ascend_patches.lab.seeded import Seeded
from vllm_ascend_patches.launch.flags import as_words
from vllm_ascend_patches.plan.catalog import Catalog

_LABS_OWN = ("VLLM_WORKER_MULTIPROC_METHOD", "VLLM_ASCEND_PATCHES")
_TOP = """\
# Faults that upstream still has

<!-- Written by scripts/pages from verdicts/newest.yaml. -->

A patch should expire because upstream has taken its fix. These faults are still in the newest pair
on PyPI, vllm-ascend {vllm-ascend} with vLLM {vllm}. For each, `vllm-ascend-patches show ID` ends
with a report that you can file: the launch, the expected, the seen, and the cause's file and line.

Each fault was run on the emulator on {last}, and then looked up in the newest source. Those
readings are model-labelled, and a test checks only that each line lies in its function. Nothing ran
on the newest pair: its torch_npu is a development build that PyPI lacks, so the emulator has no
schemas for it.

| Patch | Where | Cause there |
|---|---|---|"""
_OTHERS = {"unclear": "The source does not settle these", "gone": "No longer there"}


def render_data(catalog: Catalog) -> str:
    pins, readings = read_newest(catalog)
    recorded = Recorded(catalog, list(catalog.releases)[-1])
    lines = [
        f'"{name}": {json.dumps({**reading._asdict(), **_run(recorded, name, reading)})}'
        for name, reading in readings.items()
    ]
    return f'{{"pins": {json.dumps(pins)}, "patches": {{\n' + ",\n".join(lines) + "\n}}\n"


def render_page(catalog: Catalog) -> str:
    pins, readings = read_newest(catalog)
    lines = [_TOP.format(**pins, last=list(catalog.releases)[-1])]
    for name, each in readings.items():
        if each.verdict == "faulty":
            lines.append(f"| {_link(name)} | `{each.place}` | {escaped(each.text)} |")
    for verdict, title in _OTHERS.items():
        if found := {name: each for name, each in readings.items() if each.verdict == verdict}:
            lines += ["", f"## {title}", ""]
            lines += [f"- {_link(name)}: {escaped(each.text)}" for name, each in found.items()]
    return "\n".join(lines) + "\n"


def _link(patch: str) -> str:
    return f"[`{patch}`](patches.md#{patch})"


def _run(recorded: Recorded, patch: str, reading: Reading) -> dict[str, object]:
    """The first recorded run that shows the fault, and preferably on upstream's code alone."""
    runs = [
        (job, run)
        for job, claim in evidence(recorded.stamps, [patch])
        if not claim.patched and (run := recorded.records["reproducers"].of(job.case).get(job.side))
    ]
    if reading.verdict != "faulty" or not runs:
        return {}
    job, run = min(runs, key=lambda each: each[0].selection != "none")
    return {"launch": list(_launch(job)), "seen": _seen(run)}


def _launch(job: Job) -> Iterator[str]:
    experiment, launch = job.experiment, in_later_words(job.experiment.launch)
    variables = [
        f"{n}={v}" for n, v in launch.variables.items() if v and not n.startswith(_LABS_OWN)
    ]
    yield shlex.join([*variables, "vllm", "serve", "MODEL", *as_words(launch.options)])
    yield f"On an {launch.soc.upper()}. MODEL is {_model(experiment)}."
    for file in experiment.files:
        yield f"{file} is the file of that name in the patch's reproducer.py."
    if helper := experiment.probe or experiment.plugin:
        yield f"The workers also run {helper}."
    for number, requests in enumerate(experiment.requests):
        whose = f"Wave {number + 1}" if experiment.served else f"DP rank {number}"
        yield f"{whose}: {'; '.join(dict.fromkeys(map(_request, requests)))}."
    if job.selection != "none":
        yield f"Other faults come first, so it ran with VLLM_ASCEND_PATCHES={job.selection}."


def _model(experiment: Experiment) -> str:
    launch, checkpoint = experiment.launch, experiment.checkpoint
    words = f"a small {launch.model} checkpoint with seeded weights"
    if launch.description:
        words += " in ModelSlim's W8A8"
    if not isinstance(checkpoint, Seeded):
        return f"{words}, in the published model's shape"
    return f"{words} and {json.dumps(checkpoint.changes)}" if checkpoint.changes else words


def _request(request: Request) -> str:
    fields = f" with {json.dumps(request.fields)}" if request.fields else ""
    return f"{request.prompt_tokens} tokens in, {request.new_tokens} out{fields}"


def _seen(run: Run) -> str:
    if run.verdict == "wrong-drafts":
        return f"only {run.drafts['right']} of {run.drafts['checked']} drafts are the reference's"
    if run.verdict == "wrong-output" and not run.detail:
        return f"log-probabilities that are off by {run.error or 'more than any number'}"
    return f"{run.verdict}: {run.detail}"
