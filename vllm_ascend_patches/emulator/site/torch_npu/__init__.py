"""A stand-in for torch_npu that runs on the CPU. See `vllm_ascend_patches.emulator`."""

import sys

__version__ = "0+emulated"


def _autoload() -> None:
    """torch calls this at the end of its own import, which the lines below may have started."""


import torch  # noqa: E402, F401

from vllm_ascend_patches.emulator.assembly import assemble  # noqa: E402

assemble(sys.modules[__name__])
