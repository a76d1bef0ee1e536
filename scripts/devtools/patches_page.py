"""docs/patches.md"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from devtools.workspace import REPO
from vllm_ascend_patches.audit.known_faults import load_known_faults
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.manifest import SEVERITIES, Manifest
from vllm_ascend_patches.plan.triggers import Conditions, in_words

_TOP = """\
# The patches

<!-- Written by scripts/pages from the manifests. -->

Search this page for your symptom or error text, or let [`audit`](audit.md) read your launch
command. No patch has yet run on an NPU. At the end are the
[known faults without a patch](#known-faults-without-a-patch).

| Patch | Fault | vLLM | What it does |
|---|---|---|---|"""
_UNPATCHED = """
## Known faults without a patch

Those marked *read* follow from the source and were not reproduced. Those marked *contract* depend
on how a real device takes a call that the emulator cannot judge."""


def render() -> str:
    patches = sorted(load_catalog(REPO).patches.values(), key=lambda each: each.id)
    lines = [_TOP]
    for patch in sorted(patches, key=lambda each: SEVERITIES.index(each.severity)):
        link = f"[`{patch.id}`](#{patch.id})"
        lines.append(f"| {link} | {patch.severity} | {_releases(patch)} | {_text(patch.summary)} |")
    for patch in patches:
        lines += _section(patch)
    lines.append(_UNPATCHED)
    for fault in load_known_faults():
        lines += [
            "",
            f"### {fault.id}",
            "",
            f"{_text(fault.summary)} ({fault.severity}, *{fault.evidence}*)",
        ]
        lines += ["", *_met_by(fault.trigger), f"- **Workaround:** {_text(fault.workaround)}"]
        lines += _links(fault.upstream)
    return "\n".join(lines) + "\n"


def _section(patch: Manifest) -> Iterator[str]:
    yield from ["", f"## {patch.id}", "", _text(patch.symptom), ""]
    yield f"- **Cause:** {_text(patch.cause)}"
    yield from _met_by(patch.trigger)
    default = "in the default set" if patch.evidence == "reproduced" else "not in the default set"
    yield f"- **Applies to** vLLM {_releases(patch)}; {default}."
    if patch.requires:
        yield f"- **Requires:** {', '.join(f'[`{each}`](#{each})' for each in patch.requires)}"
    yield from _links(patch.upstream)


def _releases(patch: Manifest) -> str:
    return ", ".join(release for variant in patch.variants for release in variant.releases)


def _met_by(trigger: Sequence[Conditions]) -> list[str]:
    return ["- **Met by:**", *(f"  - {_text(in_words(each))}" for each in trigger)]


def _links(urls: Sequence[str]) -> list[str]:
    links = ", ".join(f"[{url.split('/', 4)[-1]}]({url})" for url in urls)
    return [f"- **Upstream:** {links}"] if urls else []


def _text(plain: str) -> str:
    """A _ within a word is no markup, and must stay findable."""
    return re.sub(r"([*<|]|(?<!\w)_(?=\w+_\b))", r"\\\1", plain)
