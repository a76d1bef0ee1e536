"""The file of what each torch_npu has: its schemas, its names and torchair's converters.

An entry stands once, with the versions that have it, as they share most.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FILE = Path(__file__).parents[1] / "releases" / "torch_npu.json"

Lists = dict[str, dict[str, list[str]]]  # by part, and then by namespace


def read(version: str) -> Lists:
    """Empty for a version that the file lacks."""
    lists: Lists = {}
    for part, namespaces in json.loads(FILE.read_bytes()).items():
        for namespace, entries in namespaces.items():
            if own := [entry for entry, versions in entries.items() if version in versions.split()]:
                lists.setdefault(part, {})[namespace] = own
    return lists


def as_text(by_version: Mapping[str, Lists]) -> str:
    merged: dict[str, Any] = {}
    for version, lists in by_version.items():
        for part, namespaces in lists.items():
            for namespace, own in namespaces.items():
                entries = merged.setdefault(part, {}).setdefault(namespace, {})
                for entry in own:
                    entries[entry] = f"{entries.get(entry, '')} {version}".lstrip()
    return json.dumps(merged, indent=1, sort_keys=True) + "\n"
