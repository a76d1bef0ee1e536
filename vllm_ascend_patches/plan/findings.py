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
        for name, symbols in _symbols(data, release.name).items():
            verdict, evidence = data["verdicts"][name][release.name]
            fix = fixes[name] if verdict == "faulty" else None
            patches[name] = Finding(release.name, verdict, evidence, Snapshot(symbols, files), fix)
        return Findings(patches, dict(data["guards"][release.name]))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{SOURCES} in {release.folder}, or {FILE} or {FIXES} above it, is damaged. "
            "Reinstall the package or, in a checkout, run scripts/fingerprint."
        ) from error


def _symbols(data: Mapping[str, Any], release: str) -> dict[str, dict[str, str | None]]:
    """By patch. A row has a fingerprint for each release, in the order of that patch's verdicts."""
    columns = {name: list(x).index(release) for name, x in data["verdicts"].items() if release in x}
    by_patch: dict[str, dict[str, str | None]] = {name: {} for name in columns}
    for symbol, rows in data["symbols"].items():
        for name, row in rows.items():
            if name in columns and row[columns[name]] != NOT_USED:
                by_patch[name][symbol] = row[columns[name]]
    return by_patch


_parsed = functools.lru_cache(maxsize=1)(json.loads)


def by_module(digests: Mapping[str, str | None]) -> dict[str, str | None]:
    """`digests` are by the file's path."""
    return {
        path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): digest
        for path, digest in digests.items()
    }
