"""Joins the faults that a launch triggers with what this installation's patches do about them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from vllm_ascend_patches.audit.coverage import unchecked
from vllm_ascend_patches.audit.known_faults import load_known_faults
from vllm_ascend_patches.audit.obstacles import obstacles
from vllm_ascend_patches.audit.understood import Understood, understand
from vllm_ascend_patches.eplb import map_file
from vllm_ascend_patches.launch import aspects, ignored
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.expert_map import checked_map
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.launch.triggers import Trigger, in_words, match, read_trigger
from vllm_ascend_patches.plan.chip import warnings_about
from vllm_ascend_patches.plan.diagnosis import Decision, State
from vllm_ascend_patches.plan.matrix import parse_version
from vllm_ascend_patches.plan.planner import Plan

VERDICTS = ("fine", "covered", "unknown", "exposed")  # worst last

_UNCOVERED_ENGINES: Trigger = [
    {"traits": ["torchair"], "without": ["mla"], "dense_too": True},
    {"traits": ["v0"], "dense_too": True},
]


@dataclass(frozen=True)
class Finding:
    id: str
    # "covered"; "uncovered"; "refused", at start-up; or "caution", for a breach of an operator's
    # contract that hardware may forgive.
    status: str
    severity: str
    summary: str
    because: str
    remedy: str | None
    needs: list[str]  # to tell whether the launch triggers it at all
    upstream: tuple[str, ...] = ()
    requests: Sequence[str] = ()  # where only these kinds of request set it off

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "covered": self.status == "covered", "certain": not self.needs}


@dataclass(frozen=True)
class Audit:
    verdict: str
    release: str | None  # of vLLM
    faults: list[Finding]
    needs: list[str]
    soc: str
    errors: list[str]  # of the plan
    understood: Understood
    unchecked: list[str]
    warnings: list[str]


def audit(launch: Launch, plan: Plan) -> Audit:
    understood, warnings = understand(launch), [*launch.misspelt, *launch.warnings]
    warnings += ignored.warnings(launch) + warnings_about(plan.installation.chip)
    if not launch.release:
        need = "a vLLM and vllm-ascend of the matrix: run this in the image, or give it as --path"
        return Audit("unknown", None, [], [need], launch.soc, plan.errors, understood, [], warnings)
    faults = list(_cannot_start(launch, plan))
    told = {each.id for each in faults}  # with more detail than the patch that refuses for it
    known = [each for each in _patched(launch, plan) if each.id not in told]
    faults += [*known, *_unpatched(launch)]
    faults += _map_problems(launch)
    open_faults = [each for each in faults if each.status in ("uncovered", "refused")]
    needs = [*aspects.needs(launch), *(need for each in open_faults for need in each.needs)]
    if plan.errors or any(not each.needs for each in open_faults):
        verdict = "exposed"
    elif needs:
        verdict = "unknown"
    else:
        # Every launch has faults that only certain requests set off. Those tell none apart.
        its_own = [each for each in faults if each.status == "covered" and not each.requests]
        verdict = "covered" if its_own else "fine"
    return Audit(
        verdict,
        _vllm_of(launch.release, plan),
        faults,
        list(dict.fromkeys(needs)),
        launch.soc,
        plan.errors,
        understood,
        unchecked(launch, plan.catalog.releases[launch.release].folder),
        warnings,
    )


def _vllm_of(release: str, plan: Plan) -> str:
    """The installed one, where the release goes with several."""
    vllms = plan.catalog.releases[release].vllms
    installed = str(parse_version(plan.installation.versions.get("vllm", "")))
    return installed if installed in vllms else vllms[-1]


def _cannot_start(launch: Launch, plan: Plan) -> Iterator[Finding]:
    offers = {name: read_offers(name) for name in plan.catalog.releases}
    for each in obstacles(launch, offers):
        yield Finding(each.id, "refused", "crash", each.summary, each.because, each.remedy, [])


def _patched(launch: Launch, plan: Plan) -> Iterator[Finding]:
    engine = match(_UNCOVERED_ENGINES, launch)
    for decision in sorted(plan.decisions.values(), key=lambda each: each.patch.id):
        patch = decision.patch
        if not decision.state.is_unneeded and (met := match(read_trigger(patch.trigger), launch)):
            status, remedy = _cover(decision, passed_through=bool(engine and not engine.needs))
            described = (patch.severity, patch.symptom, in_words(met.conditions))
            kinds = met.conditions.get("requests", ())
            yield Finding(patch.id, status, *described, remedy, met.needs, patch.upstream, kinds)


def _cover(decision: Decision, *, passed_through: bool) -> tuple[str, str | None]:
    patch = decision.patch
    if decision.state is not State.ACTIVE:
        status = "uncovered" if patch.in_default else "caution"
        return status, f"Its patch is {decision.state.value}: {decision.reason}."
    if passed_through:
        return "uncovered", "Patches do nothing under the V0 engine, or under TorchAir without MLA."
    if patch.refuses:
        return "refused", "The server stops before it loads weights, and says what works."
    return "covered", None


def _unpatched(launch: Launch) -> Iterator[Finding]:
    for fault in load_known_faults():
        if met := match(fault.trigger, launch):
            status = "caution" if fault.evidence == "contract" else "uncovered"
            status = "refused" if fault.severity == "refused" else status
            described = (fault.severity, fault.summary, in_words(met.conditions))
            kinds, remedy = met.conditions.get("requests", ()), fault.workaround
            yield Finding(fault.id, status, *described, remedy, met.needs, fault.upstream, kinds)


def _map_problems(launch: Launch) -> Iterator[Finding]:
    try:
        if "static" in launch.eplb:
            checked_map(launch)
    except Unknown as need:
        yield Finding(
            "expert-map", "refused", "crash", "The map was not read.", "", None, [str(need)]
        )
    except map_file.MapFileError as error:
        remedy = "Correct the file, or record a map in this layout."
        yield Finding("expert-map", "refused", "crash", str(error), "EPLB static", remedy, [])
