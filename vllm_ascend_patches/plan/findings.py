"""A release's fingerprints.json and fixes.json: each verdict, its source, and its hooks."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.files import read_bytes
from vllm_ascend_patches.plan.fixes import Fix
from vllm_ascend_patches.plan.matrix import Release
from vllm_ascend_patches.plan.shortcut import FIXES
from vllm_ascend_patches.plan.sources import Snapshot

FILE = "fingerprints.json"
VERDICTS = ("faulty", "fixed", "absent")


class Finding(NamedTuple):
    release: str
    verdict: str
    evidence: Mapping[str, Any]  # as in the release's file under verdicts/
    snapshot: Snapshot  # of the fix's targets and the witnesses
    fix: Fix | None  # where it is faulty


class Findings(NamedTuple):
    patches: Mapping[str, Finding]  # nobody has examined a patch that is not here
    guards: Mapping[str, str]


def read_findings(release: Release) -> Findings:
    if not (release.folder / FILE).exists():
        return Findings({}, {})
    try:
        data, known = (json.loads(read_bytes(release.folder / each)) for each in (FILE, FIXES))
        files = by_module(known["sources"][-1])
        patches = {
            name: Finding(
                *(release.name, entry["verdict"], entry["evidence"]),
                Snapshot(dict(entry["symbols"]), files),
                Fix(name, **known["fixes"][name]) if entry["verdict"] == "faulty" else None,
            )
            for name, entry in data["patches"].items()
        }
        return Findings(patches, dict(data["guards"]))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{FILE} or {FIXES} in {release.folder} is damaged. Reinstall the package or, in a "
            "checkout, run scripts/fingerprint."
        ) from error


def by_module(digests: Mapping[str, str | None]) -> dict[str, str | None]:
    """`digests` are by the file's path."""
    return {
        path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): digest
        for path, digest in digests.items()
    }
