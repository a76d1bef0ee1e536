"""A stand-in for npugraph_ex, which is TorchAir's mode "reduce-overhead" by another name."""

import os
import sys

from vllm_ascend_patches.emulator import fx_backend
from vllm_ascend_patches.emulator.fx_backend import get_npu_backend as get_npu_backend
from vllm_ascend_patches.emulator.fx_backend import register_replacement as register_replacement
from vllm_ascend_patches.emulator.gaps import stand_in

__path__.append(os.path.join(os.path.dirname(__path__[0]), "torchair"))  # their modules are alike


class CompilerConfig(fx_backend.CompilerConfig):
    def __init__(self) -> None:
        super().__init__()
        self.mode = "reduce-overhead"


stand_in(sys.modules[__name__])
