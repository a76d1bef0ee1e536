"""`vllm-ascend-patches list`"""

from __future__ import annotations

import argparse

from vllm_ascend_patches.audit.overview import Listing, list_patches
from vllm_ascend_patches.cli.arguments import plan_for
from vllm_ascend_patches.cli.output import emit, paragraph, table


def run(args: argparse.Namespace) -> int:
    plan = plan_for(args)
    emit(list_patches(plan, unneeded_too=args.all), args.json, _render)
    return int(plan.is_a_finding)


def _render(listing: Listing) -> None:
    found = [f"{name} {version}" for name, version in listing.installed.items() if version]
    if found:
        paragraph(f"{', '.join(found)} (plan {listing.digest})")
        print()
    if listing.patches:
        rows = [[each.id, each.state, each.reason] for each in listing.patches]
        table(rows, header=["PATCH", "STATE", "REASON"])
    kinds = {"notice": listing.notices, "warning": listing.warnings, "error": listing.errors}
    for kind, messages in kinds.items():
        for message in messages:
            paragraph(f"{kind}: {message}")
