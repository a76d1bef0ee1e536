"""The link fails once, at the first request."""

import itertools

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode


def fail_first_transfer() -> None:
    from vllm_ascend_patches.lab.apart import fail_transfers

    fail_transfers(itertools.chain([True], itertools.repeat(False)))


_PAIR = in_mode("mixtral 1 1 1 - a2 eager bfloat16 decode-for-1x1-mooncake")

CASES = [Case(_PAIR.but(plugin=f"{__name__}:fail_first_transfer"), masked=True)]
