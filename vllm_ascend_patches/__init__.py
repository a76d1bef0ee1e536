"""Fixes for mixture-of-experts serving on pinned vLLM and vllm-ascend releases."""

from __future__ import annotations

import functools
import os
import sys

from vllm_ascend_patches import variables
from vllm_ascend_patches.errors import InputError, InstallError, PatchesError

__all__ = ["InputError", "InstallError", "PatchesError", "__version__", "apply", "status"]
__version__ = "0.3.0"


def apply() -> None:
    """Apply the selected patches, as vLLM's plugin loader does. A second call adds nothing.

    Raises a `PatchesError` where a server would refuse to start.
    """
    # Ray workers get only the variables that vLLM knows of. The kill switch must reach them too.
    known = getattr(sys.modules.get("vllm.envs"), "environment_variables", {})
    for name in (variables.VARIABLE, variables.STRICT_VARIABLE):
        if name in os.environ:
            known[name] = functools.partial(os.environ.get, name)
    if not variables.is_switched_off(os.environ):
        from vllm_ascend_patches.runtime.startup import this_process

        this_process.apply()


def status() -> dict[str, str]:
    """This process's active patches: `applied`, or `pending` until their targets are imported."""
    from vllm_ascend_patches.runtime.startup import this_process

    return this_process.status()
