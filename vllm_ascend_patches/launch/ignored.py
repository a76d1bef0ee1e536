"""Settings and variables that a release never reads, as they belong to another release or node."""

from __future__ import annotations

import contextlib

from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.offers import PREFIX, read_offers
from vllm_ascend_patches.plan.matrix import in_range
from vllm_ascend_patches.variables import VARIABLE

_RECOMPUTE = "recompute_scheduler_enable"  # upstream switches it off on a prefill node


def ignored_names(launch: Launch) -> list[str]:
    if not launch.release:
        return []
    offers = read_offers(launch.release)
    if not offers.settings:
        return []
    theirs = [n for n in launch.variables if n.startswith(PREFIX) and not n.startswith(VARIABLE)]
    names = sorted(set(theirs) - set(offers.variables))
    with contextlib.suppress(Unknown):
        settings = launch.settings("additional-config")
        names += [key for key in settings if key not in offers.settings]
        is_prefill = transfer.side(launch) == "prefill"
        if settings.get(_RECOMPUTE) and is_prefill and in_range(launch.release, ">=0.23"):
            names.append(_RECOMPUTE)
    return names


def warnings(launch: Launch) -> list[str]:
    return [f"vllm-ascend {launch.release} ignores {name}." for name in ignored_names(launch)]
