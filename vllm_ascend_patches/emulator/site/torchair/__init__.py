"""A stand-in for TorchAir, which vllm-ascend imports even where it does not use it."""

import sys

from vllm_ascend_patches.emulator.fx_backend import CompilerConfig as CompilerConfig
from vllm_ascend_patches.emulator.fx_backend import get_npu_backend as get_npu_backend
from vllm_ascend_patches.emulator.fx_backend import register_replacement as register_replacement
from vllm_ascend_patches.emulator.gaps import stand_in
from vllm_ascend_patches.emulator.ge_backend import patch_for_hcom as patch_for_hcom

from . import fx_summary as fx_summary
from . import inference as inference

stand_in(sys.modules[__name__])
