"""Start a release's entry in the matrix, and its verdicts where it shares a faulty source."""

from __future__ import annotations

import argparse
import datetime
import subprocess
import sys

import yaml
from packaging.version import Version

from devtools import wheels
from devtools.verdicts import verdicts_file
from devtools.workspace import REPO, say
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.matrix import PINNED, nearest
from vllm_ascend_patches.plan.planner import make_plan


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/add-release", description=__doc__)
    for name in (*PINNED, "torchvision", "transformers", "cann"):
        parser.add_argument(f"--{name}", dest=name, required=True, metavar="VERSION")
    given = vars(parser.parse_args())
    pins, catalog = {name: str(Version(given[name])) for name in PINNED}, Catalog()
    release = pins["vllm-ascend"]
    if release in catalog.releases:
        parser.error(f"the matrix has vllm-ascend {release}. To add a vLLM, list it in its pins")
    plan = make_plan(catalog, find_in(wheels.pair_sources(pins)), {"VLLM_ASCEND_PATCHES": "all"})

    lock = {name: given[name] for name in ("torchvision", "transformers")}
    neighbour = nearest(pins, catalog.releases.values())
    entry = {
        "pins": pins,
        "cann": given["cann"],
        "lock": {**lock, "as_of": str(datetime.date.today())},
        "roles": dict(neighbour.roles),
    }
    lines = yaml.safe_dump([entry], sort_keys=False).splitlines()
    with (REPO / "compat_matrix.yaml").open("a") as matrix:
        matrix.write("\n" + "".join(f"  {line}\n" for line in lines))
    if same_source := sorted(plan.ids(State.ACTIVE)):
        verdicts_file(release).write_text("".join(f"{name}: faulty\n" for name in same_source))
    say(f"Added {release} with the roles of {neighbour.name}. Correct those that have moved.")
    say(f"The same faulty source: {', '.join(same_source) or 'none'}.")
    say(f"Next: scripts/stack --lock {release}. docs/matrix.md has the remaining steps.")
    sys.exit(subprocess.call([sys.executable, "-P", "-m", "devtools", "fingerprint"]))


if __name__ == "__main__":
    main()
