"""Fixes for mixture-of-experts serving on pinned vLLM and vllm-ascend releases."""

from __future__ import annotations

import os

from vllm_ascend_patches.errors import InputError, InstallError, PatchesError

__all__ = ["InputError", "InstallError", "PatchesError", "__version__", "apply", "status"]
__version__ = "0.1.0"


def apply() -> None:
    """Apply the selected patches, as vLLM's plugin loader does. A second call adds nothing.

    Raises a `PatchesError` where a server would refuse to start.
    """
    from vllm_ascend_patches.plan.selection import is_switched_off

    if not is_switched_off(os.environ):
        from vllm_ascend_patches.runtime import startup

        startup.apply()


def status() -> dict[str, str]:
    """This process's active patches: `applied`, or `pending` until their targets are imported."""
    from vllm_ascend_patches.runtime import startup

    return startup.status()
