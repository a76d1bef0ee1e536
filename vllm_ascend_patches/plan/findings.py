"""A release's fingerprints.json: each patch's verdict there, and the source that it rests on."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.files import read_bytes
from vllm_ascend_patches.plan.fixes import Fix
from vllm_ascend_patches.plan.matrix import Release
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
    file = release.folder / FILE
    try:
        data = json.loads(read_bytes(file))
        patches = {name: _finding(release, name, data) for name in data["patches"]}
        return Findings(patches, dict(data["guards"]))
    except FileNotFoundError:
        return Findings({}, {})
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{file} is damaged. Reinstall the package or, in a checkout, run scripts/fingerprint."
        ) from error


def _finding(release: Release, name: str, data: Mapping[str, Any]) -> Finding:
    entry = data["patches"][name]
    fix = Fix(name, entry["hooks"], entry["code"]) if entry["verdict"] == "faulty" else None
    snapshot = Snapshot(dict(entry["symbols"]), data["files"])
    return Finding(release.name, entry["verdict"], entry["evidence"], snapshot, fix)
