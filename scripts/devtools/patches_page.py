"""docs/patches.md"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from vllm_ascend_patches.audit.known_faults import load_known_faults
from vllm_ascend_patches.launch.triggers import Trigger, in_words, read_trigger
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.manifest import SEVERITIES, Manifest

_TOP = """\
# The patches

<!-- Written by scripts/pages from the manifests. -->

Search this page for your symptom or error text, or let [`audit`](audit.md) read your launch
command. No patch has yet run on an NPU. Where the evidence is *reported*, upstream saw the fault on
hardware, and our runs show only its cause. At the end are the
[known faults without a patch](#known-faults-without-a-patch).

| Patch | Fault | vllm-ascend | What it does |
|---|---|---|---|"""
_UNPATCHED = """
## Known faults without a patch

Those marked *read* follow from the source and were not reproduced. Those marked *contract* depend
on how a real device takes a call that the emulator cannot judge."""


def render() -> str:
    catalog = Catalog()
    patches = sorted(catalog.patches.values(), key=lambda each: each.id)
    lines = [_TOP]
    for patch in sorted(patches, key=lambda each: SEVERITIES.index(each.severity)):
        link = f"[`{patch.id}`](#{patch.id})"
        releases = _releases(catalog, patch)
        lines.append(f"| {link} | {patch.severity} | {releases} | {escaped(patch.summary)} |")
    for patch in patches:
        lines += _section(catalog, patch)
    lines.append(_UNPATCHED)
    for fault in load_known_faults():
        lines += [
            "",
            f"### {fault.id}",
            "",
            f"{escaped(fault.summary)} ({fault.severity}, *{fault.evidence}*)",
        ]
        lines += [
            "",
            *_triggered_by(fault.trigger),
            f"- **Workaround:** {escaped(fault.workaround)}",
        ]
        lines.append(f"- **Why no patch:** {escaped(fault.unpatched_because)}")
        lines += _links(fault.upstream)
    return "\n".join(lines) + "\n"


def _section(catalog: Catalog, patch: Manifest) -> Iterator[str]:
    yield from ["", f"## {patch.id}", "", escaped(patch.symptom), ""]
    yield f"- **Cause:** {escaped(patch.cause)}"
    yield from _triggered_by(read_trigger(patch.trigger))
    default = "in the default set" if patch.in_default else "not in the default set"
    yield f"- **Applies to** vllm-ascend {_releases(catalog, patch)}; {default}."
    yield f"- **Evidence:** {patch.evidence}"
    if patch.changes_kv_cache:
        yield "- **Changes the KV cache**, so [prefill nodes need it too](prefill-and-decode.md)."
    if patch.requires:
        yield f"- **Requires:** {', '.join(f'[`{each}`](#{each})' for each in patch.requires)}"
    yield from _links(patch.upstream)


def _releases(catalog: Catalog, patch: Manifest) -> str:
    return ", ".join(each.release for each in catalog.findings_on(patch.id) if each.fix)


def _triggered_by(trigger: Trigger) -> list[str]:
    return ["- **Triggered by:**", *(f"  - {escaped(in_words(each))}" for each in trigger)]


def _links(urls: Sequence[str]) -> list[str]:
    links = ", ".join(f"[{url.split('/', 4)[-1]}]({url})" for url in urls)
    return [f"- **Upstream:** {links}"] if urls else []


def escaped(plain: str) -> str:
    """A _ within a word is no markup, and must stay findable."""
    return re.sub(r"([*<|]|(?<!\w)_(?=\w+_\b))", r"\\\1", plain)
