"""Add a published vLLM and vllm-ascend to the matrix, and to the patches whose source it shares."""

from __future__ import annotations

import argparse
import datetime
import json
import re
import subprocess
import sys

from packaging.version import Version

from devtools import wheels
from devtools.workspace import REPO, say
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.diagnosis import Decision, State
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.matrix import PINNED
from vllm_ascend_patches.plan.planner import make_plan


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/add-release", description=__doc__)
    for name in (*PINNED, "torchvision", "transformers"):
        parser.add_argument(f"--{name}", dest=name, type=Version, required=True, metavar="VERSION")
    parser.add_argument("--cann", required=True, metavar="VERSION")
    given = {name: str(value) for name, value in vars(parser.parse_args()).items()}
    release, catalog = given["vllm"], load_catalog(REPO)
    if release in catalog.releases:
        parser.error(f"the matrix has vLLM {release} already")
    pins = {name: given[name] for name in PINNED}
    plan = make_plan(catalog, find_in(wheels.pair_sources(pins)), {"VLLM_ASCEND_PATCHES": "all"})

    matrix, recipes = REPO / "compat_matrix.yaml", REPO / "scripts/stacks/recipes.yaml"
    before = {file: file.read_bytes() for file in (matrix, recipes, *REPO.glob("patches/*/*.*"))}
    head, *rows = re.split(r"(?m)^(?=  - pins)", matrix.read_text())
    pinned = ", ".join(f'{name}: "{version}"' for name, version in pins.items())
    place = sum(Version(other) < Version(release) for other in catalog.releases)
    rows.insert(place, f'  - pins: {{{pinned}}}\n    cann: "{given["cann"]}"\n    patches: []\n')
    matrix.write_text("".join([head, *rows]))
    recipe = {name: given[name] for name in ("torchvision", "transformers")}
    recipe["as_of"] = str(datetime.date.today())
    recipes.write_text(f'{recipes.read_text()}"{release}": {json.dumps(recipe)}\n')
    for decision in plan.decisions.values():
        _record(decision, release)
    if subprocess.call([sys.executable, "-m", "devtools.fingerprint"]):
        for file, data in before.items():
            file.write_bytes(data)
        sys.exit("Nothing was added.")

    say(f"Same faulty source, so now in force: {', '.join(plan.ids(State.ACTIVE)) or 'none'}.")
    say(
        "Other source. These count as not having the fault until you give them a variant: "
        f"{', '.join(plan.ids(State.UNSUPPORTED) + plan.ids(State.DRIFTED)) or 'none'}."
    )
    say(f"Next: scripts/stack --lock {release}. docs/matrix.md has the remaining steps.")


def _record(decision: Decision, release: str) -> None:
    """The new release joins each list of releases that names the one whose source it has."""
    if decision.state is State.ACTIVE:
        manifest = decision.patch.folder / "manifest.yaml"
        twin = re.escape(f'"{decision.release}"')
        listed = rf"(releases: \[[^]]*{twin})"
        manifest.write_text(re.sub(listed, rf'\1, "{release}"', manifest.read_text()))


if __name__ == "__main__":
    main()
