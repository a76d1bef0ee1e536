"""Install our wheel into the real vLLM 0.10.2 stack, and run a tiny GLM-4.5 stock and patched."""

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
    stack.build([RELEASE])
    with tempfile.TemporaryDirectory() as dist:
        say("Building our wheel and installing it beside vLLM")
        wheel, _ = build_distributions(Path(dist))
        stack.install(RELEASE, "--reinstall", wheel)
    programs = stack.location(RELEASE) / "bin"
    print("\n$ vllm-ascend-patches list", flush=True)
    run(programs / "vllm-ascend-patches", "list")
    show = (programs / "python", "-P", Path(__file__).with_name("demo_answers.py"))
    run(programs / "vllm-ascend-patches", "emulate", "--", *show)


if __name__ == "__main__":
    main()
