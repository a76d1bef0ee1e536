"""Count the launches that `audit --strict` passes, and what keeps the others outside.

FILE has one JSON object per line, with vllm_ascend, model, soc, variables and flags. MODELS is a
folder with a NAME.json for each model, which is its config.json. docs/development.md has more.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from devtools import stack, wheels
from devtools.listed_launch import Listed
from devtools.workspace import clean_environment
from vllm_ascend_patches.audit.report import audit
from vllm_ascend_patches.launch.model import SOCS
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.planner import Plan, make_plan


def _read(file: Path) -> dict[str, list[Listed]]:
    by_release = defaultdict(list)
    for line, text in enumerate(file.read_text("utf-8-sig").splitlines(), 1):
        if text.strip():
            listed = Listed.of(line, text)
            if listed.soc in SOCS and "pangu" not in listed.model.lower():
                by_release[listed.release].append(listed)
    return by_release


def _reasons(listed: Listed, models: Path, plan: Plan) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        result = audit(listed.furnish(Path(folder), models), plan)
    faults = [each for each in result.faults if each.status in ("uncovered", "refused")]
    return {
        *(f"unchecked: {each}" for each in result.unchecked),
        *(f"exposed: {each.id}" for each in faults if not each.needs),
        *(f"needs the config.json of {listed.model}" for _ in result.needs),
    }


def _is_right_in_a_rehearsal(listed: Listed, models: Path) -> bool:
    chosen, started = stack.find(listed.release), time.monotonic()
    stack.build([chosen])
    chosen.install_checkout()
    command = [str(chosen.program), "rehearse", "--json", "--soc", listed.soc, "--"]
    with tempfile.TemporaryDirectory() as folder:
        layout = listed.furnish(Path(folder), models).layout
        done = subprocess.run(
            [*command, "vllm", "serve", *listed.words],
            cwd=folder,
            env={**clean_environment(), **listed.variables},
            capture_output=True,
            text=True,
            check=False,
        )
    ending = done.stderr.strip().rpartition("\n")[2]
    if done.stdout:
        report = json.loads(done.stdout)
        stock, patched = report["stock"], report["patched"]
        ending = f"{stock['verdict']} -> {patched['verdict']}, {patched['detail']}"
    minutes = (time.monotonic() - started) / 60
    print(
        f"  line {listed.line}, {listed.model} {layout} ({minutes:.0f} min): {ending}", flush=True
    )
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/inside", description=__doc__)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="default: all")
    parser.add_argument("--models", type=Path, help="default: the folder `models` beside FILE")
    parser.add_argument("--top", type=int, default=15, help="how many reasons to list; default: 15")
    parser.add_argument(
        "--rehearse",
        type=int,
        default=0,
        metavar="N",
        help="rehearse a seeded sample of N inside launches a release; fail unless all are right",
    )
    args = parser.parse_args()
    models, catalog = args.models or args.file.with_name("models"), Catalog()
    chosen = {each.release for each in stack.chosen(parser, args.releases)}
    try:
        by_release = _read(args.file)
    except (OSError, ValueError, LookupError, TypeError) as error:
        parser.error(f"{args.file} holds no launches: {error!r}")
    costs: Counter[str] = Counter()
    rehearsals = []
    for release, launches in by_release.items():
        if release not in catalog.releases:
            print(f"{release:12} is not in the matrix: {len(launches)} launches")
        if release not in chosen:
            continue
        plan = make_plan(catalog, find_in(wheels.pair_sources(stack.find(release).pins)), {})
        reasons = [_reasons(each, models, plan) for each in launches]
        costs.update(reason for each in reasons for reason in each)
        inside = [each for each, against in zip(launches, reasons) if not against]
        unexcused = [sum(not x.is_excused for x in each) for each in (inside, launches)]
        print(
            f"{release:12} {len(inside)} of {len(launches)} inside; "
            f"{unexcused[0]} of the {unexcused[1]} with no excused feature",
            flush=True,
        )
        random.Random(release).shuffle(inside)
        rehearsals += [_is_right_in_a_rehearsal(each, models) for each in inside[: args.rehearse]]
    print("\nLaunches that each reason keeps outside:")
    for reason, count in sorted(costs.items(), key=lambda each: (-each[1], each[0]))[: args.top]:
        print(f"{count:4}  {reason}")
    return int(not all(rehearsals))


if __name__ == "__main__":
    sys.exit(main())
