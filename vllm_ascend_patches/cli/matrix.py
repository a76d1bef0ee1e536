"""`vllm-ascend-patches matrix`"""

from __future__ import annotations

import argparse

from vllm_ascend_patches.cli.output import Report, emit, table
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.matrix import PINNED, parse_version


def run(args: argparse.Namespace) -> int:
    releases = load_catalog().releases
    if args.requirements is None:
        emit({"releases": [each._asdict() for each in releases.values()]}, args.json, _render)
        return 0
    release = releases.get(str(parse_version(args.requirements)))
    if release is None:
        raise InputError(
            f"The matrix has no vLLM release {args.requirements!r}. It has {', '.join(releases)}."
        )
    report = {"requirements": [f"{name}=={pin}" for name, pin in release.pins.items()]}
    emit(report, args.json, lambda report: print(*report["requirements"], sep="\n"))
    return 0


def _render(report: Report) -> None:
    releases = report["releases"]
    patches = sorted({patch for release in releases for patch in release["patches"]})
    table(
        [
            [patch, *("x" if patch in each["patches"] else "-" for each in releases)]
            for patch in patches
        ],
        header=["IN FORCE ON VLLM", *(each["pins"]["vllm"] for each in releases)],
    )
    print()
    table(
        [[*each["pins"].values(), each["cann"]] for each in releases],
        header=[*map(str.upper, PINNED), "CANN"],
    )
