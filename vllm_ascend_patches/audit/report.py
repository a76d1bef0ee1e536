"""Joins the faults that a launch meets with what this installation's patches do about them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from vllm_ascend_patches.audit.command import Command, Unknown
from vllm_ascend_patches.audit.conditions import match
from vllm_ascend_patches.audit.facts import Facts
from vllm_ascend_patches.audit.known_faults import load_known_faults
from vllm_ascend_patches.eplb import map_file
from vllm_ascend_patches.plan.diagnosis import Decision, State
from vllm_ascend_patches.plan.planner import Plan
from vllm_ascend_patches.plan.triggers import in_words

# Without these, even a launch that meets no trigger is not known to be fine.
_ESSENTIAL = ("model", "experts", "ranks", "pp", "ep", "eager", "dtype", "eplb", "expert_kinds")


class Finding(NamedTuple):
    id: str
    # "covered"; "uncovered"; "refused", at start-up; or "caution", for a breach of an operator's
    # contract that hardware may forgive.
    status: str
    severity: str
    summary: str
    because: str
    remedy: str | None
    needs: list[str]  # to tell whether the launch meets it at all
    upstream: tuple[str, ...] = ()


class Audit(NamedTuple):
    verdict: str  # "fine", "covered", "unknown" or "exposed"
    release: str | None
    faults: list[Finding]
    needs: list[str]


def audit(command: Command, soc: str, plan: Plan, environment: Mapping[str, str]) -> Audit:
    release = _release(plan)
    if release is None:
        need = "a vLLM and vllm-ascend of the matrix: run this in the image, or give it as --path"
        return Audit("unknown", None, [], [need])
    facts = Facts(command, soc, release, environment)
    faults = [*_patched(facts, plan), *_unpatched(facts), *_map_problems(facts)]
    open_faults = [each for each in faults if each.status in ("uncovered", "refused")]
    needs = [*_essential_needs(facts), *(need for each in open_faults for need in each.needs)]
    if plan.errors or any(not each.needs for each in open_faults):
        verdict = "exposed"
    elif needs:
        verdict = "unknown"
    else:
        verdict = "covered" if any(each.status == "covered" for each in faults) else "fine"
    return Audit(verdict, release, faults, list(dict.fromkeys(needs)))


def _release(plan: Plan) -> str | None:
    """Known source outranks version strings. Releases that share a source share their faults."""
    if plan.installation.missing:
        return None
    by_source = [each.release for each in plan.decisions.values() if each.release]
    likeliest = max(by_source, key=by_source.count, default=None)
    return likeliest or (plan.release and plan.release.name)


def _essential_needs(facts: Facts) -> Iterator[str]:
    for name in _ESSENTIAL:
        try:
            getattr(facts, name)
        except Unknown as need:
            yield str(need)


def _patched(facts: Facts, plan: Plan) -> Iterator[Finding]:
    engine = match([{"traits": [name], "dense_too": True} for name in ("torchair", "v0")], facts)
    for decision in sorted(plan.decisions.values(), key=lambda each: each.patch.id):
        patch = decision.patch
        if not decision.state.needless and (met := match(patch.trigger, facts)):
            status, remedy = _cover(decision, passed_through=bool(engine and not engine[1]))
            described = (patch.severity, patch.symptom, in_words(met[0]))
            yield Finding(patch.id, status, *described, remedy, met[1], patch.upstream)


def _cover(decision: Decision, *, passed_through: bool) -> tuple[str, str | None]:
    patch = decision.patch
    if decision.state is not State.ACTIVE:
        status = "caution" if patch.evidence == "contract" else "uncovered"
        return status, f"Its patch is {decision.state.value}: {decision.reason}."
    if passed_through:
        return "uncovered", "Patches do nothing under TorchAir graphs or the V0 engine."
    if patch.refuses:
        return "refused", "The server stops before it loads weights, and says what works."
    return "covered", None


def _unpatched(facts: Facts) -> Iterator[Finding]:
    for fault in load_known_faults():
        if met := match(fault.trigger, facts):
            status = "caution" if fault.evidence == "contract" else "uncovered"
            status = "refused" if fault.severity == "refused" else status
            described = (fault.severity, fault.summary, in_words(met[0]))
            yield Finding(fault.id, status, *described, fault.workaround, met[1], fault.upstream)


def _map_problems(facts: Facts) -> Iterator[Finding]:
    try:
        if "static" in facts.eplb:
            _check_map(facts, facts.settings("additional-config")["expert_map_path"])
    except Unknown:
        pass  # among the essential needs
    except map_file.MapFileError as error:
        remedy = "Mend the file, or record a map in this layout."
        yield Finding("expert-map", "refused", "crash", str(error), "EPLB static", remedy, [])


def _check_map(facts: Facts, path: str) -> None:
    file = map_file.read(path)
    file.check_devices(facts.ep)
    file.check_experts(facts.experts)
    dense = facts.setting("first_k_dense_replace") + len(facts.config.get("mlp_only_layers") or ())
    step = facts.setting("decoder_sparse_step", "moe_layer_freq", default=1) or 1
    if (layers := facts.setting("num_hidden_layers")) and facts.pp == 1:
        file.check_layers((layers - dense) // step, facts.setting("num_nextn_predict_layers"))
