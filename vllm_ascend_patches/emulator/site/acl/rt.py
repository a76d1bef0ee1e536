import sys
from typing import NoReturn

from vllm_ascend_patches.emulator.gaps import NotEmulated, stand_in


def memcpy(*args: object) -> NoReturn:
    raise NotEmulated("The emulator has no sleep mode")


stand_in(sys.modules[__name__])
