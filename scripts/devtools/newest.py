"""verdicts/newest.yaml: which faults the newest release on PyPI still has, read from its source."""

from __future__ import annotations

from typing import NamedTuple

from devtools.workspace import REPO
from vllm_ascend_patches.plan import document
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.document import Field

FILE = REPO / "verdicts/newest.yaml"


class Reading(NamedTuple):
    verdict: str  # "faulty", "gone" or "unclear"
    text: str  # the cause there, or why it is not faulty
    place: str = ""  # "file:line"
    function: str = ""


def read_newest(catalog: Catalog) -> tuple[dict[str, str], dict[str, Reading]]:
    """Its pins, and a reading for each patch that the matrix's last release needs."""
    top = document.read(FILE).fields(["pins", "patches"])
    pins = top["pins"].fields(["vllm", "vllm-ascend"])
    entries = top["patches"].fields(catalog.needed_on(list(catalog.releases)[-1]))
    readings = {name: _reading(entries[name]) for name in sorted(entries)}
    return {name: pin.version() for name, pin in pins.items()}, readings


def _reading(entry: Field) -> Reading:
    verdict = entry.fields(["verdict"], ["read", "at", "in", "cause"])["verdict"]
    if verdict.one_of(["faulty", "gone", "unclear"]) != "faulty":
        return Reading(verdict.text(), entry.fields(["verdict", "read"])["read"].text())
    fields = entry.fields(["verdict", "at", "in", "cause"])
    place = fields["at"].matching(r"vllm(_ascend)?(/\w+)+\.py:\d+", "vllm/folder/file.py:12")
    return Reading("faulty", fields["cause"].text(), place, fields["in"].text())
