"""Remove the stacks that you no longer need, and the downloads behind them."""

from __future__ import annotations

import argparse
import shutil

from devtools import stack
from devtools.workspace import CACHE, UV, exclusive, run, say


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/prune", description=__doc__)
    parser.add_argument(
        "--keep", nargs="*", metavar="RELEASE", help="default: the two that scripts/test uses"
    )
    keep = parser.parse_args().keep
    kept = stack.oldest_and_newest() if keep is None else stack.chosen(parser, keep) if keep else []
    built = [each for each in stack.STACKS.glob("*") if each.is_dir()]
    unneeded = sorted(set(built) - {each.folder for each in kept})
    free_before = shutil.disk_usage(CACHE).free
    for folder in unneeded:
        say(f"Removing {folder}")
        with exclusive(folder):
            shutil.rmtree(folder)
    if unneeded:
        run(UV, "cache", "clean", "-q")  # a stack's files are hard links into it, and stay
    say(f"Freed {max(0, shutil.disk_usage(CACHE).free - free_before) / 1e9:.1f} GB.")


if __name__ == "__main__":
    main()
