"""The default plan for the very bytes of a released source, without parsing any of it.

default_plans.json holds the planner's own answers, and scripts/fingerprint writes it. Whatever
differs, in the selection, a manifest or a source file, is left to the planner.
"""

from __future__ import annotations

import importlib.util
import json
import os
from collections.abc import Iterable, Mapping

from vllm_ascend_patches.plan.files import digest, read_bytes
from vllm_ascend_patches.variables import VARIABLE, is_strict, words

# Not pathlib, whose joins would take longer than the reads.
PACKAGE = os.path.dirname(os.path.dirname(__file__))
PLANS = "patches/default_plans.json"
_SHARED_BY_FIXES = ("eplb", "kernels")


class Fix:
    """What a process needs of an active patch."""

    def __init__(self, patch: str, module: str, targets: Mapping[str, str]) -> None:
        self.patch = patch
        self.module = module  # "folder.file"
        self.targets = targets  # symbol -> "wraps" or "replaces"


def default_plan(environment: Mapping[str, str]) -> tuple[list[Fix], list[str]] | None:
    """The active patches and the ids of the disabled ones, or None where the planner must say."""
    if words(environment.get(VARIABLE, "")) not in ([], ["default"]):
        return None
    is_strict(environment)  # refuses a bad value; known source meets either good one
    try:
        known = json.loads(read_bytes(f"{PACKAGE}/{PLANS}"))
        folders = {name: _folder(name) for name in ("vllm", "vllm_ascend")}
        plan = next(each for each in known["plans"] if _has_files(folders, each["files"]))
        if known["catalog"] == catalog_digest(PACKAGE):
            return [Fix(*each) for each in plan["active"]], plan["disabled"]
    except (OSError, ValueError, LookupError, TypeError, StopIteration):
        pass  # the planner names what is wrong
    return None


def catalog_digest(root: str) -> str:
    folders = [each.name for each in os.scandir(f"{root}/patches") if each.is_dir()]
    parts = [read_bytes(f"{root}/compat_matrix.yaml")]
    for name in sorted(name for name in folders if name[0] not in "_."):
        files = (f"{root}/patches/{name}/{file}" for file in ("manifest.yaml", "fingerprints.json"))
        parts += [name.encode(), *map(read_bytes, files)]
    return digest(b"\0".join(parts))


def plan_digest(fixes: Iterable[Fix], root: str = PACKAGE) -> str:
    """The same in two processes only if they run the same fixes."""
    parts = []
    for fix in fixes:
        parts += [fix.module.encode(), *_code(f"{root}/patches/{fix.module.split('.')[0]}", "fix")]
    for name in _SHARED_BY_FIXES if parts else ():
        parts += _code(f"{PACKAGE}/{name}")
    return digest(b"\0".join(parts))


def _code(folder: str, prefix: str = "") -> list[bytes]:
    names = [n for n in sorted(os.listdir(folder)) if n.startswith(prefix) and n.endswith(".py")]
    return [read_bytes(f"{folder}/{name}") for name in names]


def _folder(package: str) -> str:
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise LookupError(package)
    return os.path.dirname(spec.origin)


def _has_files(folders: Mapping[str, str], files: Mapping[str, str | None]) -> bool:
    """None stands for a file that the release does not have."""
    for name, expected in files.items():
        package, _, rest = name.partition("/")
        if _digest_of(f"{folders[package]}/{rest}") != expected:
            return False
    return True


def _digest_of(path: str) -> str | None:
    try:
        return digest(read_bytes(path))
    except FileNotFoundError:
        return None
