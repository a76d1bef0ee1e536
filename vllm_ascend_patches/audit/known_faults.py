"""patches/known_faults.yaml: faults that have no patch."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.launch.triggers import Trigger, read_trigger
from vllm_ascend_patches.plan import document
from vllm_ascend_patches.plan.manifest import SEVERITIES, read_links

_FILE = Path(__file__).parents[1] / "patches/known_faults.yaml"


class KnownFault(NamedTuple):
    id: str
    summary: str
    severity: str  # or "refused", by upstream, or "not-covered", by us
    evidence: str
    trigger: Trigger
    workaround: str
    unpatched_because: str
    upstream: tuple[str, ...]


@functools.cache
def load_known_faults(file: Path = _FILE) -> list[KnownFault]:
    entries = [each.fields(KnownFault._fields) for each in document.read(file).each(at_least=1)]
    return [
        KnownFault(
            entry["id"].text(),
            entry["summary"].text(),
            entry["severity"].one_of([*SEVERITIES, "refused", "not-covered"]),
            entry["evidence"].one_of(["reproduced", "read", "contract"]),
            read_trigger(entry["trigger"]),
            entry["workaround"].text(),
            entry["unpatched_because"].text(),
            read_links(entry["upstream"]),
        )
        for entry in entries
    ]
