"""All that is known of one patch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vllm_ascend_patches.audit.overview import Listed, listed
from vllm_ascend_patches.audit.upstream import Newest, in_the_newest
from vllm_ascend_patches.launch.triggers import Conditions, in_words, read_trigger
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.diagnosis import Decision
from vllm_ascend_patches.plan.findings import Finding
from vllm_ascend_patches.plan.manifest import Manifest
from vllm_ascend_patches.plan.matrix import in_range


@dataclass(frozen=True)
class Variant:
    """Releases on which the fix has the same targets and witnesses."""

    releases: list[str]  # of vLLM
    fix: str
    targets: Mapping[str, str]  # symbol -> "wraps" or "replaces"
    witnesses: Sequence[str]


@dataclass(frozen=True)
class Verdict:
    release: str  # of vllm-ascend
    verdict: str  # "faulty", "fixed", "absent" or "unexamined"
    evidence: str


@dataclass(frozen=True)
class Expires:
    release: str | None
    sources: Sequence[str]  # the vLLM releases of the matrix on which it is fixed
    symbol: str | None


@dataclass(frozen=True)
class Details(Listed):
    symptom: str
    trigger: Sequence[Conditions]
    trigger_in_words: Sequence[str]
    cause: str
    requires: Sequence[str]
    variants: Sequence[Variant]
    verdicts: Sequence[Verdict]
    expires: Expires | None
    run_on_npu: bool = False
    newest: Newest | None = None
    changes_kv_cache: bool = False


def describe_patch(catalog: Catalog, decision: Decision) -> Details:
    patch = decision.patch
    trigger = read_trigger(patch.trigger)
    fixed = [each.release for each in catalog.findings_on(patch.id) if each.verdict == "fixed"]
    expiry = patch.expires
    return Details(
        **vars(listed(decision)),
        symptom=patch.symptom,
        trigger=[_with_releases_listed(each, catalog, patch) for each in trigger],
        trigger_in_words=[in_words(each) for each in trigger],
        cause=patch.cause,
        requires=patch.requires,
        variants=_variants(catalog, patch),
        verdicts=[_verdict(catalog, patch, release) for release in catalog.releases],
        expires=Expires(expiry.release, _vllms(catalog, fixed), expiry.symbol) if expiry else None,
        newest=in_the_newest(catalog, patch),
        changes_kv_cache=patch.changes_kv_cache,
    )


def _vllms(catalog: Catalog, releases: Sequence[str]) -> list[str]:
    return [vllm for release in releases for vllm in catalog.releases[release].vllms]


def _with_releases_listed(conditions: Conditions, catalog: Catalog, patch: Manifest) -> Conditions:
    if "releases" not in conditions:
        return conditions
    faulty = [each.release for each in catalog.findings_on(patch.id) if each.fix]
    within = [release for release in faulty if in_range(release, conditions["releases"])]
    return {**conditions, "releases": _vllms(catalog, within)}


def _variants(catalog: Catalog, patch: Manifest) -> list[Variant]:
    variants: list[Variant] = []
    for finding in catalog.findings_on(patch.id):
        if finding.fix is None:
            continue
        targets = {hook.symbol: hook.mode for hook in finding.fix.hooks}
        witnesses = [symbol for symbol in finding.snapshot.symbols if symbol not in targets]
        if not variants or (variants[-1].targets, variants[-1].witnesses) != (targets, witnesses):
            variants.append(Variant([], str(patch.folder / "fix.py"), targets, witnesses))
        variants[-1].releases.extend(catalog.releases[finding.release].vllms)
    return variants


def _verdict(catalog: Catalog, patch: Manifest, release: str) -> Verdict:
    finding = catalog.findings(release).patches.get(patch.id)
    if finding is None:
        return Verdict(release, "unexamined", "nobody has looked")
    return Verdict(release, finding.verdict, _evidence(finding))


def _evidence(finding: Finding) -> str:
    evidence = finding.evidence
    if "run" in evidence:
        others = f"with only {evidence['with']}" if "with" in evidence else "unpatched"
        return f"case {evidence['run']} of its reproducer is right {others}"
    if "lacks" in evidence:
        return f"it has no {evidence['lacks']}"
    if "read" in evidence:
        return f"read from the source: {evidence['read']}"
    return str(evidence.get("note", "its reproducer fails unpatched, and passes with the patch"))
