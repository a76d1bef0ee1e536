"""What scripts/fingerprint has found for a release: each verdict, its source, and its hooks."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.files import read_bytes
from vllm_ascend_patches.plan.fixes import FIXES, Fix, read_fixes
from vllm_ascend_patches.plan.matrix import Release
from vllm_ascend_patches.plan.shortcut import SOURCES
from vllm_ascend_patches.plan.sources import Snapshot

FILE = "fingerprints.json"  # one for all releases, as they share most names and so pack well
VERDICTS = ("faulty", "fixed", "absent")
NOT_USED = ""  # in a fingerprint's place, where the patch does not name the symbol on that release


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
    if not (release.folder / SOURCES).exists():
        return Findings({}, {})
    try:
        data = _parsed(read_bytes(release.folder.with_name(FILE)))
        known = json.loads(read_bytes(release.folder / SOURCES))
        fixes = read_fixes(str(release.folder.parent), release.name)
        files = by_module(known["sources"][-1])
        patches = {}
        for name, entry in data["patches"].items():
            if release.name in entry["verdicts"]:
                verdict, evidence = entry["verdicts"][release.name]
                snapshot = Snapshot(_symbols(entry, release.name), files)
                fix = fixes[name] if verdict == "faulty" else None
                patches[name] = Finding(release.name, verdict, evidence, snapshot, fix)
        return Findings(patches, dict(data["guards"][release.name]))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{SOURCES} in {release.folder}, or {FILE} or {FIXES} above it, is damaged. "
            "Reinstall the package or, in a checkout, run scripts/fingerprint."
        ) from error


def _symbols(entry: Mapping[str, Any], release: str) -> dict[str, str | None]:
    """Each symbol has a fingerprint for each release, in the order of the verdicts."""
    column = list(entry["verdicts"]).index(release)
    return {name: row[column] for name, row in entry["symbols"].items() if row[column] != NOT_USED}


_parsed = functools.lru_cache(maxsize=1)(json.loads)


def by_module(digests: Mapping[str, str | None]) -> dict[str, str | None]:
    """`digests` are by the file's path."""
    return {
        path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): digest
        for path, digest in digests.items()
    }
