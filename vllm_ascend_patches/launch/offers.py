"""What a release offers a launch. scripts/offers takes that from its wheels."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

FILE = "offers.json"


class Offers(NamedTuple):
    flags: Sequence[str] = ()  # of `vllm serve`, by their long names
    architectures: Mapping[str, str] = {}  # with the name of each one's module
    quantizations: Sequence[str] = ()


@functools.cache
def read_offers(release_folder: Path) -> Offers:
    """Empty for a release whose files are not generated yet."""
    file = release_folder / FILE
    return Offers(**json.loads(file.read_bytes())) if file.exists() else Offers()
