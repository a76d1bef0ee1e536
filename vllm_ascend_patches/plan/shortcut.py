"""The default plan for the very bytes of a released source, without parsing any of it.

Each release's plan.json holds the planner's own answer, and sources.json the source it holds for.
Whatever differs, in the selection, a manifest or a source file, is left to the planner.
"""

from __future__ import annotations

import importlib.util
import json
import os
from collections.abc import Iterable, Mapping

from vllm_ascend_patches.plan.files import digest, read_bytes
from vllm_ascend_patches.plan.fixes import PACKAGE, Orders, read_fixes
from vllm_ascend_patches.variables import VARIABLE, is_strict, words

PLAN, SOURCES = "plan.json", "sources.json"
# The index leads from this file's digest to the releases that have it, so no other plan is read.
INDEX, INDEXED_BY = "releases/index.json", "vllm_ascend/platform.py"


def default_plan(environment: Mapping[str, str], root: str = PACKAGE) -> Orders | None:
    """None where the planner must say."""
    if words(environment.get(VARIABLE, "")) not in ([], ["default"]):
        return None
    is_strict(environment)  # refuses a bad value; known source meets either good one
    try:
        folders = {name: folder_of(name) for name in ("vllm", "vllm_ascend")}
        for release in json.loads(read_bytes(f"{root}/{INDEX}"))[_digest_of(INDEXED_BY, folders)]:
            plan = json.loads(read_bytes(f"{root}/releases/{release}/{PLAN}"))
            known = json.loads(read_bytes(f"{root}/releases/{release}/{SOURCES}"))
            is_installed = any(_has_files(folders, files) for files in known["sources"])
            needed = [*plan["active"], *plan["disabled"]]
            if is_installed and plan["manifests"] == manifests_digest(root, needed):
                fixes = read_fixes(f"{root}/releases", release)
                active = [fixes[patch] for patch in plan["active"]]
                return Orders(active, plan["guards"], plan["disabled"])
    except (OSError, ValueError, LookupError, TypeError):
        pass  # the planner names what is wrong
    return None


def manifests_digest(root: str, needed: Iterable[str]) -> str:
    """Of the patches that a release does not need, only the names can change its plan."""
    folders = [each.name for each in os.scandir(f"{root}/patches") if each.is_dir()]
    names = sorted(name.encode() for name in folders if name[0] not in "_.")
    files = [f"{root}/patches/{patch.replace('-', '_')}/manifest.yaml" for patch in sorted(needed)]
    return digest(b"\0".join([*names, *map(read_bytes, files)]))


def folder_of(package: str) -> str:
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise LookupError(package)
    return os.path.dirname(spec.origin)


def _has_files(folders: Mapping[str, str], files: Mapping[str, str | None]) -> bool:
    return all(_digest_of(name, folders) == expected for name, expected in files.items())


def _digest_of(name: str, folders: Mapping[str, str]) -> str | None:
    """None stands for a file that is not there."""
    package, _, rest = name.partition("/")
    try:
        return digest(read_bytes(f"{folders[package]}/{rest}"))
    except FileNotFoundError:
        return None
