"""A stand-in for TorchAir, which vllm-ascend imports even where it does not use it."""

import sys
from typing import NoReturn

from vllm_ascend_patches.emulator.gaps import NotEmulated, stand_in


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    raise NotEmulated("The emulator does not run TorchAir graphs")


patch_for_hcom = CompilerConfig = get_npu_backend = _refuse
stand_in(sys.modules[__name__])
