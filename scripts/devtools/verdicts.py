"""verdicts/RELEASE.yaml: what was found when each patch was examined on a release."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from devtools.workspace import REPO
from vllm_ascend_patches.plan import document
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.document import Field
from vllm_ascend_patches.plan.findings import VERDICTS
from vllm_ascend_patches.plan.manifest import SYMBOL

_OF_A_FAULT = [{"note"}, {"with"}]
_OF_NO_FAULT = [{"run"}, {"run", "with"}, {"lacks"}, {"read"}]


class Verdict(NamedTuple):
    verdict: str
    evidence: dict[str, str | int]


def verdicts_file(release: str) -> Path:
    return REPO / "verdicts" / f"{release}.yaml"


def read_verdicts(catalog: Catalog, release: str) -> dict[str, Verdict]:
    file = verdicts_file(release)
    entries = document.read(file).entries() if file.exists() else {}
    for name in sorted(set(entries) - set(catalog.patches)):
        entries[name].reject("is no patch. Delete that line")
    return {name: _verdict(entries[name]) for name in sorted(entries)}


def _verdict(entry: Field) -> Verdict:
    if not entry.is_mapping():
        if entry.one_of(VERDICTS) != "faulty":
            entry.reject(f"needs its evidence, as in {{verdict: {entry.text()}, run: 1}}")
        return Verdict("faulty", {})
    fields = entry.fields(["verdict"], ["run", "with", "lacks", "read", "note"])
    verdict = fields.pop("verdict").one_of(VERDICTS)
    forms = _OF_A_FAULT if verdict == "faulty" else _OF_NO_FAULT
    if set(fields) not in forms:
        entry.reject(f"must have {', or '.join(' and '.join(sorted(each)) for each in forms)}")
    if "lacks" in fields:
        fields["lacks"].matching(SYMBOL, "vllm_ascend.module:Class")
    return Verdict(verdict, {k: v.number() if k == "run" else v.text() for k, v in fields.items()})
