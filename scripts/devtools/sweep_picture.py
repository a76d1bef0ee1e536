"""docs/sweep.svg: a bar for each model, release and side, divided by how its cases end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from devtools.sweep_page import LABELS, Sweep
from vllm_ascend_patches.lab.records import Run

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = {
    "right": "#009e73",
    "refused": "#56b4e9",
    "not-emulated": "#bbbbbb",
    "wrong-drafts": "#f0e442",
    "crash": "#e69f00",
    "hang": "#000000",
    "wrong-output": "#d55e00",
}
_LEFT, _TOP, _BAR, _ROW, _RELEASE = 135, 56, 62, 19, 146


def render(sweeps: Sequence[Sweep]) -> str:
    models = sorted({case.experiment.launch.model for sweep in sweeps for case, _ in sweep.runs})
    width, legend = _LEFT + _RELEASE * len(sweeps), _TOP + _ROW * len(models) + 16
    parts = [_box(0, 0, width, legend + 28, "#ffffff")]
    for row, model in enumerate(models):
        parts.append(_text(_LEFT - 10, _TOP + _ROW * row + 12, model, "end"))
    for column, sweep in enumerate(sweeps):
        parts += _release(sweep, models, _LEFT + _RELEASE * column)
    parts.append(_text(8, legend + 12, "blank: not checked", "start"))
    for number, (verdict, colour) in enumerate(_COLOURS.items()):
        x = _LEFT + 100 * number
        parts += [_box(x, legend, 14, 14, colour), _text(x + 20, legend + 12, verdict, "start")]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {legend + 28}" '
        f'width="{width}" height="{legend + 28}" font-family="sans-serif" font-size="12">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def _release(sweep: Sweep, models: Sequence[str], left: int) -> Iterator[str]:
    yield _text(left + _BAR + 2, 24, f'<tspan font-weight="bold">{sweep.release}</tspan>')
    for number, side in enumerate(LABELS):
        start = left + (_BAR + 4) * number
        yield _text(start + _BAR / 2, _TOP - 10, LABELS[side])
        for row, model in enumerate(models):
            counts = Counter(runs[side].verdict for runs in _counted(sweep, model))
            x = float(start)
            for verdict in filter(counts.__contains__, _COLOURS):
                share = _BAR * counts[verdict] / sum(counts.values())
                yield _box(x, _TOP + _ROW * row, share, _ROW - 4, _COLOURS[verdict])
                x += share


def _counted(sweep: Sweep, model: str) -> list[Mapping[str, Run]]:
    """The cases in the published shape, where there are any. Others show faults that it lacks."""
    own = [(case, runs) for case, runs in sweep.runs if case.experiment.launch.model == model]
    published = [runs for case, runs in own if case.is_published]
    return published or [runs for case, runs in own if not (case.unusual or case.mode)]


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _text(x: float, y: float, content: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{content}</text>'
