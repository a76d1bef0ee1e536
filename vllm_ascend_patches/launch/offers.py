"""What a release offers a launch. scripts/offers takes that from its wheels."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

FILE = "offers.json"
PREFIX = "VLLM_ASCEND_"


class Offers(NamedTuple):
    flags: Sequence[str] = ()  # of `vllm serve`, by their long names
    architectures: Mapping[str, str] = {}  # with the name of each one's module
    quantizations: Sequence[str] = ()
    settings: Sequence[str] = ()  # any key of --additional-config that it reads is among these
    variables: Sequence[str] = ()  # that it reads, of those that start with VLLM_ASCEND_


@functools.cache
def read_offers(release_folder: Path) -> Offers:
    """Empty for a release whose files are not generated yet."""
    file = release_folder / FILE
    return Offers(**json.loads(file.read_bytes())) if file.exists() else Offers()
