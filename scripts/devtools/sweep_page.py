"""docs/sweep.md"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from devtools.recorded import Recorded
from vllm_ascend_patches.audit.coverage import aspects_of
from vllm_ascend_patches.lab.records import VERDICTS, Run
from vllm_ascend_patches.lab.sweep.cases import SweepCase
from vllm_ascend_patches.lab.sweep.sides import BOTH
from vllm_ascend_patches.plan.catalog import Catalog

LABELS = {"stock": "unpatched", "patched": "patched"}
MARKS = {
    "right": "\N{WHITE HEAVY CHECK MARK}",
    "refused": "\N{NO ENTRY SIGN}",
    "not-emulated": "\N{WHITE QUESTION MARK ORNAMENT}",
    "wrong-drafts": "\N{TURTLE}",
    "crash": "\N{COLLISION SYMBOL}",
    "hang": "\N{HOURGLASS}",
    "wrong-output": "\N{CROSS MARK}",
}
_MAIN_MODELS = {"deepseek_v3": "DeepSeek-V3", "qwen3_moe": "Qwen3-MoE", "glm4_moe": "GLM-4.5"}
_MODES = {  # and how their aspects start
    "Eager": "eager mode",
    "Piecewise graphs": "piecewise graphs",
    "Full graphs": "full graphs",
    "TorchAir": "TorchAir graphs",
    "W8A8": "dynamic W8A8",
    "MTP": "speculative decoding (MTP)",
    "Prefill and decode apart": "KV transfer",
}
_TOP = """\
# Which model works in which layout

<!-- Written by scripts/pages from each release's sweep.json. -->

Each case is a small checkpoint in the whole released engine, on the CPU emulator, against
transformers. Nothing ran on an NPU. [Recorded runs](records.md) has the method, and
[`audit`](audit.md) answers for a launch that is not here.

![For each model and release, how the cases end unpatched and patched](sweep.svg)
"""


class Sweep(NamedTuple):
    release: str
    runs: Sequence[tuple[SweepCase, Mapping[str, Run]]]
    not_checked: list[str]


def load_sweeps() -> list[Sweep]:
    catalog, sweeps = Catalog(), []
    for release in catalog.releases:
        recorded = Recorded(catalog, release)
        records = recorded.records["sweep"]
        runs = [(case, records.of(case.name)) for case in recorded.sweep_cases()]
        if whole := [(case, sides) for case, sides in runs if set(BOTH) <= set(sides)]:
            sweeps.append(Sweep(release, whole, records.head["not_checked"]))
    return sweeps


def render(sweeps: Sequence[Sweep]) -> str:
    rows = []
    for sweep in sweeps:
        for side in BOTH:
            counts = Counter(runs[side].verdict for _, runs in sweep.runs)
            link = f"[{sweep.release}](#vllm-ascend-{sweep.release.replace('.', '')})"
            rows.append(
                [link * (side == "stock"), LABELS[side], *(str(counts[v] or "") for v in MARKS)]
            )
    lines = [
        _TOP,
        *_table(["vllm-ascend", "Model", *_MODES], list(_by_mode(sweeps))),
        "",
        f"With the patches. {MARKS['right']}: a launch in that mode is right. {MARKS['refused']}: "
        "each one is refused. Empty: none has run.",
        "",
        *_table(["vllm-ascend", "", *(f"{mark} {name}" for name, mark in MARKS.items())], rows),
    ]
    lines += [
        "",
        "Below, a cell has one mark where both runs end alike, else unpatched \u2192 patched.",
    ]
    for sweep in sweeps:
        lines += _release(sweep)
    return "\n".join(lines) + "\n"


def _by_mode(sweeps: Sequence[Sweep]) -> Iterator[list[str]]:
    for sweep in sweeps:
        verdicts = defaultdict(set)
        for case, runs in sweep.runs:
            launch = replace(case.experiment.launch, release=sweep.release)
            aspects = [each for group in aspects_of(launch).values() for each in group]
            for mode, aspect in _MODES.items():
                if any(each.startswith(aspect) for each in aspects):
                    verdicts[launch.model, mode].add(runs["patched"].verdict)
        for model, name in _MAIN_MODELS.items():
            best = [min(verdicts[model, mode], key=VERDICTS.index, default="") for mode in _MODES]
            if any(best):
                yield [sweep.release, name, *(MARKS.get(each, "") for each in best)]


def _release(sweep: Sweep) -> Iterator[str]:
    cells: dict[str, dict[str, str]] = {}
    for case, runs in sweep.runs:
        if not (case.unusual or case.is_published or case.mode):
            cells.setdefault(case.experiment.launch.model, {})[_layout(case)] = _cell(runs)
    # Models that cannot be quantized run the W8A8 layout in float16.
    common = [each for each in cells["qwen3_moe"] if each in cells["mixtral"]]
    yield from ["", f"## vllm-ascend {sweep.release}", ""]
    yield from _table(
        ["In the published shape", "Layout", "Type", ""],
        [
            [c.experiment.launch.model, _layout(c), c.experiment.launch.dtype, _cell(r)]
            for c, r in sweep.runs
            if c.is_published
        ],
    )
    yield ""
    yield from _table(
        ["In production's modes", "Layout", "With", ""],
        [
            [c.experiment.launch.model, _layout(c), c.mode, _cell(r)]
            for c, r in sweep.runs
            if c.mode
        ],
    )
    yield ""
    yield from _table(
        ["Tiny model", *common],
        [
            [
                model,
                *(
                    row.get(each) or row[each.replace("W8A8", "float16")] + " \u00b9"
                    for each in common
                ),
            ]
            for model, row in cells.items()
        ],
    )
    yield from ["", "\u00b9 In float16: these checkpoints have no W8A8 form.", ""]
    wide = [model for model, row in cells.items() if len(row) > len(common)]
    further = dict.fromkeys(each for model in wide for each in cells[model] if each not in common)
    yield from _table(
        ["Further layouts", *wide],
        [[each, *(cells[model].get(each, "") for model in wide)] for each in further],
    )
    yield ""
    yield from _table(
        ["Unusual cases", "Layout", ""],
        [
            [f"{c.experiment.launch.model}, {c.unusual}", _layout(c), _cell(r)]
            for c, r in sweep.runs
            if c.unusual
        ],
    )
    yield ""
    yield f"Not checked, for want of a reference: {', '.join(sweep.not_checked)}."


def _layout(case: SweepCase) -> str:
    return str(case.experiment).partition(" ")[2]


def _cell(runs: Mapping[str, Run]) -> str:
    return " \u2192 ".join(dict.fromkeys(MARKS[runs[side].verdict] for side in BOTH))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
