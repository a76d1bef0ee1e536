"""Start a patch: its folder, with a fix that changes nothing yet, and its fingerprints."""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys

from devtools import stack, wheels
from devtools.workspace import REPO, say
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.sources import Sources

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
  - {{min_ranks: 1}}  # TODO narrow it, in the words of plan/triggers.py
upstream: []
variants:
  - releases: {releases}
    fix: fix.py
    wraps:
{targets}expires:
  no_upstream_fix: true  # TODO check with scripts/survey
"""
_FIX = '''\
"""TODO the rule that this fix restores."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps
'''
_WRAPPER = """

@wraps(
    "{target}"
)
def {name}(original: Function, *args: Any, **kwargs: Any) -> Any:
    return original(*args, **kwargs)
"""
_REPRODUCER = '''\
"""TODO the smallest launch that fails on stock."""

from vllm_ascend_patches.verify.case import Case, Launch

CASES = [Case(Launch("qwen3_moe", tp=2, dtype="float16"))]
'''


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/new-patch", description=__doc__)
    parser.add_argument("id", metavar="ID", help="words that name the fault, as in dp-stale-mask")
    parser.add_argument("targets", nargs="+", metavar="TARGET", help="module:Class.method")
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
    for target in targets:
        if not re.fullmatch(r"vllm(_ascend)?(\.\w+)*:\w+(\.\w+)*", target):
            parser.error(f"{target!r} must look like vllm_ascend.module:Class.method")
    having = _releases_with(targets)
    if not having or set(args.release or ()) - set(having):
        parser.error(f"the releases that have every target are: {', '.join(having) or 'none'}")

    folder.mkdir()
    listed = "".join(f"      - {target}\n" for target in targets)
    releases = json.dumps(args.release or having)
    manifest = _MANIFEST.format(id=args.id, releases=releases, targets=listed)
    (folder / "manifest.yaml").write_text(manifest)
    wrappers = [_WRAPPER.format(target=each, name=f"wrapper_{n}") for n, each in enumerate(targets)]
    (folder / "fix.py").write_text(_FIX + "".join(wrappers))
    (folder / "reproducer.py").write_text(_REPRODUCER)
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", folder], check=True)
    if subprocess.call([sys.executable, "-m", "devtools.fingerprint"]):
        shutil.rmtree(folder)
        sys.exit("Nothing was added.")
    say(f"Wrote {folder}. Its TODOs are yours; docs/writing-a-patch.md says how to go on.")


def _releases_with(targets: list[str]) -> list[str]:
    return [
        release
        for release, pins in stack.pins_by_release().items()
        if all(map(Sources(find_in(wheels.pair_sources(pins)).folders).fingerprint, targets))
    ]


if __name__ == "__main__":
    main()
