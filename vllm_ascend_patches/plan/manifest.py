"""A patch's manifest.yaml, read without importing its fix."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.plan import document
from vllm_ascend_patches.plan.document import Field

SEVERITIES = ("wrong-output", "hang", "crash", "wrong-drafts")
EVIDENCE = ("reproduced", "reported", "contract")
SYMBOL = r"vllm(_ascend)?(\.\w+)*:\w+(\.\w+)*"


class Expiry(NamedTuple):
    release: str | None  # of vllm-ascend
    symbol: str | None


class Manifest(NamedTuple):
    folder: Path
    id: str
    summary: str
    symptom: str
    cause: str
    severity: str
    evidence: str
    in_default: bool
    refuses: bool  # its answer to a launch within the trigger is a clear error
    changes_kv_cache: bool  # of a prompt, so that a prefill node needs it as much as a decode node
    upstream: tuple[str, ...]
    requires: tuple[str, ...]
    since: str | None  # the first vllm-ascend release that has the fault
    expires: Expiry | None  # None while upstream has no fix
    # A server has no use for these two. launch/triggers.py and scripts/fingerprint read them.
    trigger: Field
    witnesses: Field | None


def patch_id(folder: Path) -> str:
    return folder.name.replace("_", "-")


def read_manifest(folder: Path, patch_ids: Collection[str]) -> Manifest:
    prose = ("summary", "symptom", "cause")
    top = document.read(folder / "manifest.yaml").fields(
        ["id", *prose, "severity", "evidence", "trigger", "upstream", "expires"],
        ["requires", "witnesses", "since", "refuses", "default", "changes_kv_cache"],
    )
    if top["id"].matching("[a-z0-9]+(-[a-z0-9]+)+", "words-with-hyphens") != patch_id(folder):
        top["id"].reject(f"must match its folder's name, as {patch_id(folder)!r} does")
    evidence = top["evidence"].one_of(EVIDENCE)
    requires = top["requires"].each() if "requires" in top else []
    return Manifest(
        folder=folder,
        id=top["id"].text(),
        summary=top["summary"].text(),
        symptom=top["symptom"].text(),
        cause=top["cause"].text(),
        severity=top["severity"].one_of(SEVERITIES),
        evidence=evidence,
        in_default=top["default"].flag() if "default" in top else evidence != "contract",
        refuses="refuses" in top and top["refuses"].flag(),
        changes_kv_cache="changes_kv_cache" in top and top["changes_kv_cache"].flag(),
        upstream=read_links(top["upstream"]),
        requires=tuple(other.one_of(patch_ids) for other in requires),
        since=top["since"].version() if "since" in top else None,
        expires=_expiry(top["expires"]),
        trigger=top["trigger"],
        witnesses=top.get("witnesses"),
    )


def read_links(links: Field) -> tuple[str, ...]:
    return tuple(url.matching(r"https://\S+", "https://...") for url in links.each())


def _expiry(entry: Field) -> Expiry | None:
    fields = entry.fields([], ["release", "symbol", "no_upstream_fix"])
    release, symbol = fields.get("release"), fields.get("symbol")
    if "no_upstream_fix" in fields and fields["no_upstream_fix"].flag():
        if release or symbol:
            entry.reject("cannot have a release or a symbol beside 'no_upstream_fix: true'")
        return None
    if not release and not symbol:
        entry.reject("needs a release, a symbol or 'no_upstream_fix: true'")
    return Expiry(
        release.version() if release else None,
        symbol.matching(SYMBOL, "vllm_ascend.module:Class.method") if symbol else None,
    )
