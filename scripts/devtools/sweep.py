"""Run the whole sweep on the stacks, two at a time, and write its page. It resumes."""

from __future__ import annotations

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from devtools import pages, stack
from devtools.sweep_page import RESULTS
from devtools.workspace import clean_environment


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/sweep", description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="default: all")
    releases = stack.chosen(parser, parser.parse_args().releases)
    stack.build(releases)

    def sweep(release: str) -> int:
        stack.install_checkout(release)
        program = stack.location(release) / "bin/vllm-ascend-patches"
        flags = ["--sweep", "--leave-one-out", f"--results={RESULTS / release}.json"]
        return subprocess.call([program, "verify", *flags], env=clean_environment())

    with ThreadPoolExecutor(2) as pool:
        statuses = list(pool.map(sweep, reversed(releases)))  # the longest first
    pages.write_all(check=False)
    return max(statuses)


if __name__ == "__main__":
    sys.exit(main())
