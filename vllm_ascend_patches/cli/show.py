"""`vllm-ascend-patches show`"""

from __future__ import annotations

import argparse

from vllm_ascend_patches.cli.inspection import describe, inspect
from vllm_ascend_patches.cli.output import Report, emit, table
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.selection import find_id
from vllm_ascend_patches.plan.triggers import in_words

_EVIDENCE = {
    "reproduced": "reproduced on the released wheels, on a CPU emulator of torch_npu.",
    "contract": "breaks an operator's documented contract on a CPU emulator of torch_npu; "
    "hardware may forgive that.",
}


def run(args: argparse.Namespace) -> int:
    plan = inspect(args.path)
    decision = plan.decisions[find_id(args.id, plan.decisions)]
    patch = decision.patch
    report = {
        **describe(decision),
        "symptom": patch.symptom,
        "trigger": patch.trigger,
        "cause": patch.cause,
        "requires": patch.requires,
        "variants": [
            {**variant._asdict(), "fix": str(patch.folder / f"{variant.fix}.py")}
            for variant in patch.variants
        ],
        "expires": patch.expires and patch.expires._asdict(),
        "evidence": patch.evidence,
        "run_on_npu": False,
    }
    emit(report, args.json, _render)
    return int(decision.state is State.DRIFTED)


def _render(report: Report) -> None:
    sections = [
        ("Patch", [f"{report['id']} ({report['severity']})", report["summary"]]),
        ("State", [f"{report['state']}: {report['reason']}"]),
        ("Symptom", [report["symptom"]]),
        ("Trigger", [("or " if n else "") + in_words(t) for n, t in enumerate(report["trigger"])]),
        ("Cause", [report["cause"]]),
        ("Requires", report["requires"]),
    ]
    for variant in report["variants"]:
        targets = [f"{mode} {symbol}" for symbol, mode in variant["targets"].items()]
        sections += [
            ("Fix", [f"for vLLM {', '.join(variant['releases'])}: {variant['fix']}"]),
            ("Targets", targets),
            ("Witnesses", variant["witnesses"]),
        ]
    sections += [
        ("Expires", _expiry(report["expires"])),
        ("Evidence", [f"{_EVIDENCE[report['evidence']]} No patch has yet run on an NPU."]),
        ("Upstream", report["upstream"]),
    ]
    table([["" if n else title, line] for title, lines in sections for n, line in enumerate(lines)])


def _expiry(expires: Report | None) -> list[str]:
    if expires is None:
        return ["never so far: upstream has no fix"]
    conditions = [
        expires["release"] and f"from vllm-ascend {expires['release']} on",
        expires["sources"] and f"where the source is that of {' or '.join(expires['sources'])}",
        expires["symbol"] and f"where {expires['symbol']} exists",
    ]
    return [condition for condition in conditions if condition]
