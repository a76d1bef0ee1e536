"""Start a patch: its folder, with a fix that changes nothing yet, and its first verdicts."""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys

from devtools import stack
from devtools.fingerprint import published
from devtools.targets import MissingRole, resolve
from devtools.verdicts import verdicts_file
from devtools.workspace import REPO, say
from vllm_ascend_patches.plan.matrix import Release

_MANIFEST = """\
id: {id}
summary: TODO what the patch does, in one line.
symptom: >
  TODO what an operator sees. Quote error texts.
cause: >
  TODO why it happens.
severity: wrong-output
evidence: reproduced
trigger:
  - {{min_ranks: 1}}  # TODO narrow it, in the words of launch/triggers.py
upstream: []
witnesses: []  # TODO what the fix relies on
expires:
  no_upstream_fix: true  # TODO check with scripts/survey
"""
_FIX = '''\
"""Upstream: TODO what it does.
Right: TODO what it should do.
Fix: TODO what we change.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps
'''
_WRAPPER = """

@wraps("{target}")
def {name}(original: Function, *args: Any, **kwargs: Any) -> Any:
    return original(*args, **kwargs)
"""
_REPRODUCER = '''\
"""TODO the smallest launch that fails unpatched."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

CASES = [Case(tiny("qwen3_moe", tp=2, dtype="float16"))]
'''


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/new-patch", description=__doc__)
    parser.add_argument("id", metavar="ID", help="words that name the fault, as in dp-stale-mask")
    parser.add_argument(
        "targets", nargs="+", metavar="TARGET", help="role.method, or module:Class.method"
    )
    parser.add_argument(
        "--release", action="append", help="repeatable; default: all that have every target"
    )
    args = parser.parse_args()
    folder, targets = (
        REPO / "patches" / args.id.replace("-", "_"),
        list(dict.fromkeys(args.targets)),
    )
    if not re.fullmatch("[a-z][a-z0-9]*(-[a-z0-9]+)+", args.id):
        parser.error(f"{args.id!r} must be two or more lower-case words, with hyphens")
    if folder.exists():
        parser.error(f"{folder} exists already")
    having = [name for name, release in stack.releases().items() if _has(release, targets)]
    faulty = (
        [each.release for each in stack.chosen(parser, args.release)] if args.release else having
    )
    if not faulty or set(faulty) - set(having):
        parser.error(f"the releases that have every target are: {', '.join(having) or 'none'}")

    added = {verdicts_file(release): f"{args.id}: faulty\n" for release in faulty}
    added[REPO / "patches/order.yaml"] = f"- {args.id}  # TODO its place, if it shares a target\n"
    before = {file: file.read_text() if file.exists() else "" for file in added}
    for file, line in added.items():
        file.write_text(before[file] + line)
    folder.mkdir()
    wrappers = [_WRAPPER.format(target=each, name=f"wrapper_{n}") for n, each in enumerate(targets)]
    (folder / "__init__.py").touch()
    (folder / "manifest.yaml").write_text(_MANIFEST.format(id=args.id))
    (folder / "fix.py").write_text(_FIX + "".join(wrappers))
    (folder / "reproducer.py").write_text(_REPRODUCER)
    if subprocess.call([sys.executable, "-P", "-m", "devtools", "fingerprint"]):
        shutil.rmtree(folder)
        for file, text in before.items():
            file.write_text(text)
        sys.exit("Nothing was added.")
    say(f"Wrote {folder}. Its TODOs are yours; docs/writing-a-patch.md says how to go on.")


def _has(release: Release, targets: list[str]) -> bool:
    sources = published(release)[-1]
    try:
        return all(sources.fingerprint(resolve(target, release)) for target in targets)
    except MissingRole:
        return False


if __name__ == "__main__":
    main()
