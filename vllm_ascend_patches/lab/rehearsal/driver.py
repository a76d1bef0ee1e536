"""Shrinks a launch, runs it unpatched and patched, and says how each ended."""

from __future__ import annotations

import contextlib
import functools
import io
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import metadata
from typing import TYPE_CHECKING, TextIO

from vllm_ascend_patches.eplb import map_file
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.eplb import shuffled_map
from vllm_ascend_patches.lab.experiment import PEERS_FOLDER, Experiment
from vllm_ascend_patches.lab.rehearsal.limits import beyond_the_emulator, kernels_replaced_by_torch
from vllm_ascend_patches.lab.rehearsal.pair import shrink_pair
from vllm_ascend_patches.lab.rehearsal.traffic import waves
from vllm_ascend_patches.launch import aspects, ignored, transfer
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.confine import EXPERT_MAP, confine
from vllm_ascend_patches.launch.differences import CannotRehearse, Differences
from vllm_ascend_patches.launch.expert_map import checked_map
from vllm_ascend_patches.launch.model import HIDDEN_SIZE, Launch
from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.launch.shrink import shrink
from vllm_ascend_patches.launch.triggers import match, read_trigger
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.planner import Plan
from vllm_ascend_patches.variables import VARIABLE

if TYPE_CHECKING:  # it imports torch
    from vllm_ascend_patches.lab.judge import Outcome

_PATIENCE = 8  # the user's model may be slow in Triton's interpreter, and their host too
_TITLES = {"stock": "Unpatched", "patched": "Patched"}


@dataclass(frozen=True)
class Side:
    verdict: str
    error: float | None = None
    detail: str = ""
    exchanges: Sequence[str] = ()  # the MoE communication methods that ran
    plain_is_right: bool = False  # if so, any other verdict is owed to the last wave
    drafts: Mapping[str, int] = field(default_factory=dict)  # see drafts.py


@dataclass(frozen=True)
class Rehearsal:
    verdict: str
    stock: Side
    patched: Side
    changed: Sequence[str]
    unchecked: Sequence[str]
    warnings: Sequence[str]
    patches: Sequence[str] = ()  # that the launch triggers; no other changes what runs
    tokens: Mapping[str, Sequence[int]] | None = None  # of one answer, where a side is wrong
    emulated: bool = True


@dataclass(frozen=True)
class Prepared:
    real: Launch
    plan: Plan
    differences: Differences
    experiment: Experiment | None = None
    obstacles: Sequence[str] = ()
    peer: Launch | None = None  # as the script has it


def prepare(
    real: Launch, plan: Plan, ambient: Mapping[str, str], peer: Launch | None = None
) -> Prepared:
    """Needs no torch, so that bad input is answered at once. `peer` is the launch's other side."""
    if problems := [*real.misspelt, *plan.errors]:
        raise InputError(problems[0])
    differences = Differences()
    try:
        if need := next(aspects.needs(real), None):
            raise Unknown(need)
        formats = read_offers(real.release).quantizations
        given = [real, peer] if peer else [real]
        if obstacles := [x for each in given for x in beyond_the_emulator(each, formats)]:
            raise CannotRehearse(*dict.fromkeys(obstacles))
        if min(real.layers, real.heads, real.kv_heads, real.setting(*HIDDEN_SIZE)) < 1:
            raise Unknown("num_hidden_layers, num_attention_heads and hidden_size in config.json")
        differences.unchecked += [*aspects.beyond_any_run(real), *kernels_replaced_by_torch(real)]
        experiment = _experiment(real, peer, ambient, differences)
    except Unknown as need:
        raise InputError(f"The rehearsal needs {need}.") from need
    except map_file.MapFileError as error:
        raise InputError(str(error)) from error
    except CannotRehearse as error:
        return Prepared(real, plan, Differences(), obstacles=error.args)
    return Prepared(real, plan, differences, experiment, peer=peer)


def _experiment(
    real: Launch, peer: Launch | None, ambient: Mapping[str, str], differences: Differences
) -> Experiment:
    is_one_side = transfer.side(real)
    shrunk = shrink_pair(real, peer, differences) if is_one_side else [shrink(real, differences)]
    small = confine(shrunk[0], ambient, differences)
    files = {EXPERT_MAP: _map(real, small, differences)} if "static" in real.eplb else {}
    if not is_one_side:
        return Experiment(small, waves(small, differences), files=files, served=True)
    other = confine(shrunk[1], ambient, Differences(unchecked=differences.unchecked))
    if peer and "static" in peer.eplb:
        files[f"{PEERS_FOLDER}/{EXPERT_MAP}"] = _map(peer, other, differences)
    other = replace(other, variables={**other.variables, VARIABLE: _selection(peer or real)})
    requests = waves(small, differences, other)
    return Experiment(small, requests, files=files, served=True, peer=other)


def _selection(launch: Launch) -> str:
    return launch.variables.get(VARIABLE, "")


def _map(real: Launch, small: Launch, differences: Differences) -> bytes:
    layers = checked_map(real).layers
    if small.ep == real.ep:
        return map_file.dumps(layers[: small.moe_layers])
    redundant = sum(map(len, layers[0])) - real.experts
    differences.changed.append("the expert map -> a shuffled one with as many redundant experts")
    return shuffled_map(small.ep, redundant, small.moe_layers, small.experts)


def rehearse_all(servers: Sequence[Prepared], log: TextIO | None) -> list[Rehearsal]:
    """A prefill server and a decode server that are each other's peer run once."""
    results: list[Rehearsal] = []
    for server in servers:
        pairs = zip(servers, results)
        earlier = (done for x, done in pairs if x.peer is server.real and x.real is server.peer)
        results.append(next(earlier, None) or rehearse(server, log))
    return results


def rehearse(prepared: Prepared, log: TextIO | None) -> Rehearsal:
    """The emulator must be switched on. `log` gets what the servers print."""
    try:
        if prepared.experiment is None:
            raise CannotRehearse(*prepared.obstacles)
        return _run_both_sides(prepared, prepared.experiment, log)
    except CannotRehearse as error:
        side = Side("not-emulated", detail="; ".join(error.args))
        return Rehearsal(side.verdict, side, side, [], error.args, prepared.real.warnings)


def _run_both_sides(prepared: Prepared, experiment: Experiment, log: TextIO | None) -> Rehearsal:
    progress = _Progress()
    progress.say("Loading vLLM on the emulator. No NPU is used")
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        from vllm_ascend_patches.lab.checkpoints import checkpoint_for
        from vllm_ascend_patches.lab.config_class import lacks_config_class, with_config_class
        from vllm_ascend_patches.lab.judge import tokens_side_by_side
        from vllm_ascend_patches.lab.runner import run, warm_up

        warm_up()
    differences = prepared.differences
    launch = with_config_class(experiment.launch)
    if lacks_config_class(experiment.launch):
        differences.changed.append(
            f"a configuration class for {launch.model}, and --trust-remote-code"
        )
        differences.unchecked.append(
            f"the start of the real server: transformers {metadata.version('transformers')} cannot "
            f"read a {launch.model} config.json, so the image needs a newer one"
        )
    progress.say(f"Building a small {launch.model}")
    _, reference = checkpoint_for(launch)
    outcomes = {}
    selections = {"stock": "none", "patched": _selection(prepared.real)}
    for side, selection in selections.items():
        title = _TITLES[side]
        progress.say(title, f"starting {' and '.join(x.layout for x in experiment.launches)}")
        say = functools.partial(progress.say, title)
        outcomes[side] = run(experiment, selection, say, _PATIENCE)
        progress.say(title, outcomes[side].verdict)
        if log:
            print(f"==== {title} ====\n{outcomes[side].log}", file=log, flush=True)
    stock, patched = map(_side, outcomes.values())
    is_wrong = any(each.answers and not each.plain_is_right for each in outcomes.values())
    as_typed = replace(launch, variables=prepared.real.variables)
    lacking = [patched.detail] if patched.verdict == "not-emulated" else []
    if patched.drafts.get("scheduled") == 0:
        lacking.append("speculative decoding, as the server verified no draft")
    if outcomes["patched"].served.get("transfers") == 0:
        lacking.append("KV transfer, as the decode server computed each prompt by itself")
    warnings = [*prepared.real.warnings, *ignored.warnings(prepared.real), *prepared.plan.warnings]
    return Rehearsal(
        patched.verdict,
        stock,
        patched,
        differences.changed,
        [*lacking, *differences.unchecked],
        [*warnings, *_about_drafts(outcomes)],
        _causes(
            [as_typed, *experiment.launches[1:]],
            experiment.request_kinds,
            outcomes["stock"],
            prepared.plan,
        ),
        tokens_side_by_side(reference, outcomes) if is_wrong else None,
    )


def _side(outcome: Outcome) -> Side:
    error, exchanges = outcome.record().error, sorted(outcome.exchanges)
    # The verdict is about answers. Wrong drafts cost only speed, and get a warning.
    verdict = "right" if outcome.verdict == "wrong-drafts" else outcome.verdict
    return Side(verdict, error, outcome.detail, exchanges, outcome.plain_is_right, outcome.drafts)


def _about_drafts(outcomes: Mapping[str, Outcome]) -> list[str]:
    return [
        f"The {_TITLES[side].lower()} server answers rightly, but some of its drafts are wrong, "
        "which costs speed."
        for side, outcome in outcomes.items()
        if outcome.verdict == "wrong-drafts"
    ]


def _causes(
    launches: Sequence[Launch], requests: Collection[str], stock: Outcome, plan: Plan
) -> list[str]:
    """The triggered patches, less those that cannot explain how the unpatched side ended."""
    active = [decision.patch for decision in plan.having(State.ACTIVE)]
    if stock.answers:  # the effect of a `reported` fault is in no emulated answer
        active = [each for each in active if each.evidence != "reported"]
    sent = requests if stock.plain_is_right else ()
    triggers = {each.id: read_trigger(each.trigger) for each in active}
    return sorted(
        name for name in triggers if any(match(triggers[name], x, sent) for x in launches)
    )


class _Progress:
    def __init__(self) -> None:
        self._started = time.monotonic()

    def say(self, *step: str) -> None:
        seconds = time.monotonic() - self._started
        print(f"[{seconds:3.0f} s] {': '.join(step)}", file=sys.stderr, flush=True)
