"""Rehearse a launch outside its image: build the release's stack, and run `rehearse` in it."""

from __future__ import annotations

import argparse
import os

from devtools import stack
from devtools.workspace import clean_environment


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/rehearse", description=__doc__)
    parser.add_argument("release", metavar="RELEASE", help="a version of vLLM or of vllm-ascend")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="those of `rehearse`")
    args = parser.parse_args()
    (chosen,) = stack.chosen(parser, [args.release])
    stack.build([chosen])
    chosen.install_checkout()
    os.execve(
        chosen.program, [str(chosen.program), "rehearse", *args.arguments], clean_environment()
    )


if __name__ == "__main__":
    main()
