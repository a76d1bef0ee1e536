"""`vllm-ascend-patches matrix`"""

from __future__ import annotations

import argparse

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


def _render(matrix: Matrix) -> None:
    rows = matrix.releases
    patches = sorted({patch for row in rows for patch in row.patches})
    table(
        [[patch, *("x" if patch in row.patches else "-" for row in rows)] for patch in patches],
        header=["IN FORCE ON VLLM", *(row.pins["vllm"] for row in rows)],
    )
    print()
    table(
        [[*row.pins.values(), row.cann] for row in rows], header=[*map(str.upper, PINNED), "CANN"]
    )
