"""List the recorded runs that are stale, and renew them on two stacks at a time. It resumes."""

from __future__ import annotations

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from devtools import pages, stack
from devtools.recorded import PARTS, Recorded
from devtools.stack import Stack
from devtools.workspace import REPO, clean_environment, say
from vllm_ascend_patches.emulator.launch import environment
from vllm_ascend_patches.plan.catalog import Catalog


def _renew(on: Stack, part: str, patches: Sequence[str]) -> int:
    command = [str(on.python), "-P", "-m", "devtools.records_in_stack", on.release, part]
    command += patches
    emulated = environment("a2", {**clean_environment(), "PYTHONPATH": str(REPO / "scripts")})
    with subprocess.Popen(
        command, env=emulated, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            say(f"{on.release} {line.rstrip()}")
    return process.returncode


def _forget(recorded: Recorded, part: str) -> None:
    recorded.records[part].cases.clear()
    recorded.records[part].save()


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/records", description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="default: all")
    parser.add_argument("--only", choices=PARTS, help="default: all")
    parser.add_argument(
        "--patch", nargs="+", default=[], metavar="ID", help="only these patches' reproducers"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="only list them; fail if there are any")
    mode.add_argument(
        "--all",
        action="store_true",
        help="forget all runs first, as after a change to the emulator",
    )
    args = parser.parse_args()
    catalog = Catalog()
    if unknown := sorted(set(args.patch) - set(catalog.patches)):
        parser.error(f"{unknown[0]} is no patch")
    if args.patch and (args.all or args.only not in (None, "reproducers")):
        parser.error("--patch renews only stale reproducers")
    only = "reproducers" if args.patch else args.only
    due: list[tuple[Stack, str]] = []
    counts: Counter[str] = Counter()
    for each in reversed(stack.chosen(parser, args.releases)):  # the longest first
        recorded = Recorded(catalog, each.release, args.patch)
        for part in [only] if only else PARTS:
            if args.all:
                _forget(recorded, part)
            if stale := recorded.stale(part):
                print(
                    *(f"{each.release} {part}: {job.case}, {job.side}" for job in stale), sep="\n"
                )
                due.append((Stack(recorded.release.pins), part))
                counts[each.release] += len(stale)
    by_release = ", ".join(f"{count} on {release}" for release, count in counts.items())
    print(f"Stale runs: {by_release or 'none'}.", flush=True)
    if args.check or not due:
        return int(bool(due))

    stack.build([each for each, _ in due])
    for each, _ in due:
        each.install_checkout()
    with ThreadPoolExecutor(2) as pool:
        statuses = list(pool.map(lambda each: _renew(each[0], each[1], args.patch), due))
    pages.write_all(check=False)
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
