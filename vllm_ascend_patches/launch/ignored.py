"""Settings and variables that a release never reads, as they belong to another release."""

from __future__ import annotations

import contextlib

from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.offers import PREFIX, read_offers
from vllm_ascend_patches.variables import VARIABLE


def ignored_names(launch: Launch) -> list[str]:
    if not launch.release:
        return []
    offers = read_offers(launch.release)
    if not offers.settings:
        return []
    theirs = [n for n in launch.variables if n.startswith(PREFIX) and not n.startswith(VARIABLE)]
    names = sorted(set(theirs) - set(offers.variables))
    with contextlib.suppress(Unknown):
        names += [key for key in launch.settings("additional-config") if key not in offers.settings]
    return names


def warnings(launch: Launch) -> list[str]:
    return [f"vllm-ascend {launch.release} ignores {name}." for name in ignored_names(launch)]
