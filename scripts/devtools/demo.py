"""Install our wheel into a real stack, and run a tiny GLM-4.5 unpatched and patched."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from devtools import stack
from devtools.package import build_distributions
from devtools.workspace import run, say

RELEASE = "0.10.2"


def main() -> None:
    argparse.ArgumentParser(prog="scripts/demo", description=__doc__).parse_args()
    demo_stack = stack.find(RELEASE)
    stack.build([demo_stack])
    with tempfile.TemporaryDirectory() as dist:
        say("Building our wheel and installing it beside vLLM")
        wheel, _ = build_distributions(Path(dist))
        demo_stack.install("--reinstall", wheel)
    print("\n$ vllm-ascend-patches list", flush=True)
    run(demo_stack.program, "list")
    show = (demo_stack.python, "-P", Path(__file__).with_name("demo_answers.py"))
    run(demo_stack.program, "emulate", "--", *show)


if __name__ == "__main__":
    main()
