"""The selections under which a case of the sweep runs, by the names that its records have."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path

from vllm_ascend_patches.lab.jobs import Job
from vllm_ascend_patches.lab.records import Records
from vllm_ascend_patches.lab.stamps import Stamps
from vllm_ascend_patches.lab.sweep.cases import SweepCase

BOTH = ("stock", "patched")
# Version 0.2.0 stamped its unpatched runs otherwise. This has the experiment behind each stamp.
_EARLIER_STAMPS = Path(__file__).with_name("earlier_stamps.json")


def job(case: SweepCase, side: str, stamps: Stamps) -> Job:
    """`side` is "stock", "patched", "without ID" or "only ID"."""
    kind, _, patch = side.partition(" ")
    selection = {"stock": "none", "patched": "default", "without": f"-{patch}", "only": patch}[kind]
    return Job(
        case.name, side, case.experiment, selection, stamps.stamp(case.experiment, selection)
    )


def renew_earlier_stamps(records: Records, stamps: Stamps) -> None:
    """Those unpatched runs still count. The patched ones ran other fixes."""
    experiments = json.loads(_EARLIER_STAMPS.read_bytes())
    for runs in records.cases.values():
        if "stock" in runs and runs["stock"].stamp in experiments:
            stamp = stamps.stamp_of(experiments[runs["stock"].stamp], patches=())
            runs["stock"] = replace(runs["stock"], stamp=stamp)
