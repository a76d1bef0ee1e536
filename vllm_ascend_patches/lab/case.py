"""What a reproducer is made of. A patch's reproducer.py has a list of cases named CASES."""

from __future__ import annotations

from dataclasses import dataclass

from vllm_ascend_patches.lab.experiment import Experiment


@dataclass(frozen=True)
class Case:
    """An experiment that fails without the patch, and how."""

    experiment: Experiment
    fails_as: str = "wrong-output"  # or "hang", "crash" or "wrong-drafts"
    saying: str = ""  # a regular expression for the message of the hang or the crash
    exchange: str | None = None  # what must have run: "mc2", "all-to-all" or "all-gather"
    releases: str = ""  # a range of vllm-ascend; by default all that have the fault
    masked: bool = False  # another fault comes first, so it fails under all other default patches
    alone: bool = True  # it passes with only this patch and those that it requires
    refused_saying: str = ""  # where the patch answers this launch with a clear error
