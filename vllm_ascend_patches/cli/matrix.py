"""`vllm-ascend-patches matrix`"""

from __future__ import annotations

import argparse
from itertools import groupby

from vllm_ascend_patches.audit.overview import Matrix, describe_matrix, requirements
from vllm_ascend_patches.cli.output import emit, table
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.matrix import PINNED


def run(args: argparse.Namespace) -> int:
    if args.requirements is None:
        emit(describe_matrix(Catalog()), args.json, _render)
    else:
        pins = requirements(Catalog(), args.requirements)
        emit(pins, args.json, lambda pins: print(*pins.requirements, sep="\n"))
    return 0


def _spans(matrix: Matrix, patch: str) -> str:
    """Such as "0.9.2 to 0.10.2, 0.12.0"."""
    spans = []
    for is_in_force, rows in groupby(matrix.releases, lambda row: patch in row.patches):
        first, *later = (row.pins["vllm"] for row in rows)
        if is_in_force:
            spans.append(f"{first} to {later[-1]}" if later else first)
    return ", ".join(spans)


def _render(matrix: Matrix) -> None:
    rows = matrix.releases
    patches = sorted({patch for row in rows for patch in row.patches})
    table([[each, _spans(matrix, each)] for each in patches], header=["PATCH", "IN FORCE ON VLLM"])
    print()
    table(
        [[*row.pins.values(), row.cann] for row in rows], header=[*map(str.upper, PINNED), "CANN"]
    )
