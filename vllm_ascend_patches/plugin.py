"""The `vllm.general_plugins` entry point.

vLLM swallows an error in importing a plugin but not one in calling it, so all work is in the call.
"""

import sys

from vllm_ascend_patches import apply
from vllm_ascend_patches.errors import PatchesError, printable


def register() -> None:
    try:
        apply()
    except PatchesError as error:
        print(f"vllm-ascend-patches: {printable(str(error))}", file=sys.stderr)
        # vLLM loads plugins only once: a caller that caught an exception would go on unpatched.
        raise SystemExit(error.exit_status) from error
