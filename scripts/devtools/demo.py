"""Install our wheel into a real stack, and rehearse GLM-4.5 on 16 ranks, unpatched and patched."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from devtools import stack
from devtools.package import build_distributions
from devtools.workspace import REPO, clean_environment, run, say

RELEASE = "0.10.2"
REHEARSE = "rehearse --soc a3 --"
LAUNCH = "vllm serve examples/GLM-4.5 -dp 2 -tp 8 --enable-expert-parallel --max-model-len 32768"


def main() -> int:
    argparse.ArgumentParser(prog="scripts/demo", description=__doc__).parse_args()
    demo_stack = stack.find(RELEASE)
    stack.build([demo_stack])
    with tempfile.TemporaryDirectory() as dist:
        say("Building our wheel and installing it beside vLLM")
        wheel, _ = build_distributions(Path(dist))
        demo_stack.install("--reinstall", wheel)
    print("\n$ vllm-ascend-patches list", flush=True)
    run(demo_stack.program, "list")
    print(f"\n$ vllm-ascend-patches {REHEARSE} \\\n    {LAUNCH}", flush=True)
    command = [str(demo_stack.program), *REHEARSE.split(), *LAUNCH.split()]
    result = subprocess.run(
        command, cwd=REPO, env=clean_environment(), stdout=subprocess.PIPE, text=True, check=False
    )
    print(result.stdout, end="")
    return result.returncode or int(not re.search("(?m)^unpatched +wrong-output", result.stdout))


if __name__ == "__main__":
    sys.exit(main())
