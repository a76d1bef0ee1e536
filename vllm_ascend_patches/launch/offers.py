"""What a release offers a launch. scripts/offers takes that from its wheels."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.plan.fixes import PACKAGE

# One file for all releases. They are much alike, so it packs into a quarter of the space.
FILE = Path(PACKAGE, "releases/offers.json")
PREFIX = "VLLM_ASCEND_"


class Offers(NamedTuple):
    flags: Sequence[str] = ()  # of `vllm serve`, by their long names
    architectures: Mapping[str, str] = {}  # with the name of each one's module
    quantizations: Sequence[str] = ()
    settings: Sequence[str] = ()  # any key of --additional-config that it reads is among these
    variables: Sequence[str] = ()  # that it reads, of those that start with VLLM_ASCEND_


@functools.cache
def all_offers() -> Mapping[str, Offers]:
    return {release: Offers(**each) for release, each in json.loads(FILE.read_bytes()).items()}


def read_offers(release: str) -> Offers:
    """Empty for a release whose files are not generated yet."""
    return all_offers().get(release, Offers())
