"""`vllm-ascend-patches show`"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from vllm_ascend_patches.audit.details import Details, Expires, describe_patch
from vllm_ascend_patches.cli.arguments import plan_for
from vllm_ascend_patches.cli.output import emit, table
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.selection import find_id

_EVIDENCE = {
    "reproduced": "reproduced on the released wheels, on a CPU emulator of torch_npu.",
    "reported": "upstream saw it on hardware. A CPU emulator of torch_npu shows its cause.",
    "contract": "breaks an operator's documented contract on a CPU emulator of torch_npu; "
    "hardware may forgive that.",
}


def run(args: argparse.Namespace) -> int:
    plan = plan_for(args)
    decision = plan.decisions[find_id(args.id, plan.decisions)]
    emit(describe_patch(plan.catalog, decision), args.json, _render)
    return int(decision.state is State.DRIFTED)


def _render(patch: Details) -> None:
    first, *others = patch.trigger_in_words
    new = patch.newest
    sections: list[tuple[str, Sequence[str]]] = [
        ("Patch", [f"{patch.id} ({patch.severity})", patch.summary]),
        ("State", [f"{patch.state}: {patch.reason}"]),
        ("Symptom", [patch.symptom]),
        ("Trigger", [first, *(f"or {each}" for each in others)]),
        ("Cause", [patch.cause]),
        ("Requires", patch.requires),
        (
            "KV cache",
            ["It changes what the cache holds, so prefill nodes need it too."]
            * patch.changes_kv_cache,
        ),
    ]
    for variant in patch.variants:
        sections += [
            ("Fix", [f"for vLLM {', '.join(variant.releases)}: {variant.fix}"]),
            ("Targets", [f"{mode} {symbol}" for symbol, mode in variant.targets.items()]),
            ("Witnesses", variant.witnesses),
        ]
    sections += [
        (
            "Releases",
            [f"{each.release} {each.verdict}: {each.evidence}" for each in patch.verdicts],
        ),
        ("Newest", [f"{new.release} {new.verdict}: {new.reason}"] if new else []),
        ("Expires", _expiry(patch.expires)),
        ("Evidence", [f"{_EVIDENCE[patch.evidence]} No patch has yet run on an NPU."]),
        ("Upstream", patch.upstream),
    ]
    table([["" if n else title, line] for title, lines in sections for n, line in enumerate(lines)])
    if new and new.report:
        print(f"\nUpstream still has this fault. You can file the following at {new.tracker}.\n")
        print("\n".join(new.report))  # not wrapped, so that it can be copied


def _expiry(expires: Expires | None) -> list[str]:
    if expires is None:
        return ["never so far: upstream has no fix"]
    lines = []
    if expires.release:
        lines.append(f"from vllm-ascend {expires.release} on")
    if expires.sources:
        lines.append(f"where the source is that of {' or '.join(expires.sources)}")
    if expires.symbol:
        lines.append(f"where {expires.symbol} exists")
    return lines
