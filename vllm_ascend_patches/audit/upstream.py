"""What the newest release on PyPI has of a patch's fault, and a report that users can file."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.files import read_bytes
from vllm_ascend_patches.plan.manifest import Manifest

FILE = "releases/newest.json"  # scripts/pages writes it
_TRACKERS = {
    "vllm": "https://github.com/vllm-project/vllm/issues",
    "vllm_ascend": "https://github.com/vllm-project/vllm-ascend/issues",
}


@dataclass(frozen=True)
class Newest:
    release: str  # of vllm-ascend
    verdict: str  # "faulty", "gone" or "unclear"
    reason: str
    tracker: str | None = None
    report: Sequence[str] = ()  # lines of Markdown, where it is faulty


def in_the_newest(catalog: Catalog, patch: Manifest) -> Newest | None:
    """None for a fault that the matrix's last release no longer has."""
    data = json.loads(read_bytes(catalog.root / FILE))
    pins, found = data["pins"], data["patches"].get(patch.id)
    if found is None:
        return None
    if "launch" not in found:
        return Newest(pins["vllm-ascend"], found["verdict"], found["text"])
    report = _report(patch, found, pins, ran_on=list(catalog.releases.values())[-1].pins)
    tracker = _TRACKERS[found["place"].partition("/")[0]]
    return Newest(pins["vllm-ascend"], "faulty", found["place"], tracker, list(report))


def _report(
    patch: Manifest, found: Mapping[str, Any], pins: Mapping[str, str], ran_on: Mapping[str, str]
) -> Iterator[str]:
    command, *circumstances = found["launch"]
    yield from [f"## [Bug]: {patch.id.replace('-', ' ')}", "", patch.symptom]
    yield from [
        "",
        "### Launch",
        "",
        f"    {command}",
        "",
        *(f"- {each}" for each in circumstances),
    ]
    yield from ["", "### Expected", "", _expected(patch)]
    yield from ["", "### Seen", "", f"On {_pair(ran_on)}: {found['seen']}"]
    yield from [
        "",
        "### Cause",
        "",
        f"In {_pair(pins)}: `{found['place']}`, in `{found['function']}`.",
    ]
    yield from ["", found["text"], "", "### Evidence", ""]
    yield (
        f"The released packages of {ran_on['vllm-ascend']} ran on a CPU emulator of torch_npu, and "
        f"not on an NPU. Of {pins['vllm-ascend']} only the source was read. To repeat the run, "
        f"install vllm-ascend-patches there and run `vllm-ascend-patches verify {patch.id}`."
    )


def _pair(pins: Mapping[str, str]) -> str:
    return f"vllm-ascend {pins['vllm-ascend']} with vLLM {pins['vllm']}"


def _expected(patch: Manifest) -> str:
    if patch.refuses:
        return "The launch works, or it stops at once with an error that names a way out."
    if patch.severity == "wrong-drafts":
        return "Each draft is the one that the MTP layer gives when it is run by itself."
    return (
        "The server stays up, and answers each valid request as transformers does on the same "
        "checkpoint, up to rounding."
    )
