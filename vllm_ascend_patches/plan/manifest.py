"""A patch's manifest.yaml, read without importing its fix."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.plan import document
from vllm_ascend_patches.plan.document import Field
from vllm_ascend_patches.plan.triggers import Conditions, read_trigger

SEVERITIES = ("wrong-output", "hang", "crash")


class Variant(NamedTuple):
    """One form of the faulty code, and the module of the patch's folder that fixes it."""

    releases: tuple[str, ...]
    fix: str
    targets: Mapping[str, str]  # symbol -> "wraps" or "replaces"
    witnesses: tuple[str, ...]

    @property
    def symbols(self) -> tuple[str, ...]:
        return (*self.targets, *self.witnesses)


class Expiry(NamedTuple):
    release: str | None  # of vllm-ascend
    sources: tuple[str, ...]  # vLLM releases of the matrix whose fingerprints show the fix
    symbol: str | None


class Manifest(NamedTuple):
    folder: Path
    id: str
    summary: str
    symptom: str
    cause: str
    severity: str
    evidence: str
    trigger: tuple[Conditions, ...]
    upstream: tuple[str, ...]
    requires: tuple[str, ...]
    variants: tuple[Variant, ...]
    since: str | None  # the first vllm-ascend release that has the fault
    expires: Expiry | None  # None while upstream has no fix
    refuses: bool = False  # its answer to a launch that meets the trigger is a clear error


def patch_id(folder: Path) -> str:
    return folder.name.replace("_", "-")


def read_manifest(folder: Path, patch_ids: Collection[str], releases: Collection[str]) -> Manifest:
    prose = ("summary", "symptom", "cause")
    top = document.read(folder / "manifest.yaml").fields(
        ["id", *prose, "severity", "evidence", "trigger", "upstream", "variants", "expires"],
        ["requires", "since", "refuses"],
    )
    if top["id"].matching("[a-z0-9]+(-[a-z0-9]+)+", "words-with-hyphens") != patch_id(folder):
        top["id"].reject(f"must match its folder's name, as {patch_id(folder)!r} does")
    variants = tuple(_variant(each, releases) for each in top["variants"].each(at_least=1))
    faulty = [release for variant in variants for release in variant.releases]
    if len(set(faulty)) < len(faulty):
        top["variants"].reject("names a release twice")
    return Manifest(
        folder=folder,
        id=top["id"].text(),
        summary=top["summary"].text(),
        symptom=top["symptom"].text(),
        cause=top["cause"].text(),
        severity=top["severity"].one_of(SEVERITIES),
        evidence=top["evidence"].one_of(["reproduced", "contract"]),
        trigger=read_trigger(top["trigger"]),
        upstream=tuple(
            url.matching(r"https://\S+", "https://...") for url in top["upstream"].each()
        ),
        requires=tuple(other.one_of(patch_ids) for other in _listed(top, "requires")),
        variants=variants,
        since=top["since"].version() if "since" in top else None,
        expires=_expiry(top["expires"], [name for name in releases if name not in faulty]),
        refuses="refuses" in top and top["refuses"].flag(),
    )


def _listed(fields: Mapping[str, Field], key: str) -> list[Field]:
    return fields[key].each() if key in fields else []


def _symbol(field: Field) -> str:
    return field.matching(r"vllm(_ascend)?(\.\w+)*:\w+(\.\w+)*", "vllm_ascend.module:Class.method")


def _variant(entry: Field, releases: Collection[str]) -> Variant:
    fields = entry.fields(["releases", "fix"], ["wraps", "replaces", "witnesses"])
    targets: dict[str, str] = {}
    for mode in ("replaces", "wraps"):
        for target in _listed(fields, mode):
            if _symbol(target) in targets:
                target.reject("repeats a target")
            targets[_symbol(target)] = mode
    if not targets:
        entry.reject("needs a target under 'wraps' or 'replaces'")
    fix = fields["fix"].matching(r"fix\w*\.py", "fix.py")
    if not entry.file.with_name(fix).is_file():
        fields["fix"].reject(f"names {fix}, which is not in this folder")
    return Variant(
        tuple(release.one_of(releases) for release in fields["releases"].each(at_least=1)),
        fix[: -len(".py")],
        targets,
        tuple(_symbol(witness) for witness in _listed(fields, "witnesses")),
    )


def _expiry(entry: Field, sound_releases: Collection[str]) -> Expiry | None:
    fields = entry.fields([], ["release", "sources", "symbol", "no_upstream_fix"])
    expiry = Expiry(
        fields["release"].version() if "release" in fields else None,
        tuple(release.one_of(sound_releases) for release in _listed(fields, "sources")),
        _symbol(fields["symbol"]) if "symbol" in fields else None,
    )
    if any(expiry) == ("no_upstream_fix" in fields and fields["no_upstream_fix"].flag()):
        entry.reject("needs either 'no_upstream_fix: true' or some of release, sources and symbol")
    return expiry if any(expiry) else None
