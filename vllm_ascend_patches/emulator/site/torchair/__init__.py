"""A stand-in for TorchAir, which vllm-ascend imports even where it does not use it."""

import sys
from typing import NoReturn

from vllm_ascend_patches.emulator.fx_backend import CompilerConfig as CompilerConfig
from vllm_ascend_patches.emulator.fx_backend import get_npu_backend as get_npu_backend
from vllm_ascend_patches.emulator.fx_backend import register_replacement as register_replacement
from vllm_ascend_patches.emulator.gaps import NotEmulated, stand_in

from . import fx_summary as fx_summary


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    raise NotEmulated("The emulator does not run TorchAir graphs")


patch_for_hcom = _refuse
stand_in(sys.modules[__name__])
