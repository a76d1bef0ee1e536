"""Print each patch's state on a published release pair, read from its wheels. Builds no stack."""

from __future__ import annotations

import argparse
import sys

from packaging.version import Version

from devtools import wheels
from vllm_ascend_patches.cli.main import main as command_line


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/survey", description=__doc__)
    parser.add_argument("ascend", type=Version, metavar="VLLM_ASCEND", help="such as 0.11.0rc1")
    parser.add_argument(
        "vllm", type=Version, metavar="VLLM", nargs="?", help="default: the same, less any rc"
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    args = parser.parse_args()
    pins = {"vllm": str(args.vllm or args.ascend.base_version), "vllm-ascend": str(args.ascend)}
    paths = [f"--path={folder}" for folder in wheels.pair_sources(pins)]
    return command_line(["list", "--all", *paths, *["--json"] * args.json])


if __name__ == "__main__":
    sys.exit(main())
