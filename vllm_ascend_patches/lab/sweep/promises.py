"""What the sweep holds each case to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from vllm_ascend_patches.lab.records import FAILURES, Run


def problems(runs: Mapping[str, Run], *, triggered: bool) -> Iterator[str]:
    stock, patched = runs["stock"], runs["patched"]
    if patched.verdict in FAILURES:
        yield f"{patched.verdict} when patched"
    elif patched.lacks_drafts:
        yield "it should have both accepted and rejected drafts"
    elif stock.verdict == "right" and patched.verdict != "right":
        yield f"right unpatched, but {patched.verdict} when patched"
    elif stock.verdict == "right" and not triggered:
        if stock.bits != patched.bits:
            yield "triggers no patch, but its answers changed"
        if stock.collectives < patched.collectives:
            yield "triggers no patch, but has more collectives"
