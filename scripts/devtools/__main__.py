"""`python -m devtools NAME ARG...` runs that script, and prints our own errors without a trace."""

import runpy
import sys

from vllm_ascend_patches.errors import PatchesError

if __name__ == "__main__":
    try:
        runpy.run_module(f"devtools.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
    except PatchesError as error:
        sys.exit(str(error))
