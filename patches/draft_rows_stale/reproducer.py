"""The second rank's only request ends with its prefill, as all do on a prefill node."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_THREE = [Request(5, 7), Request(10, 10), Request(22, 14)]
_IDLE = in_mode("deepseek_v3 2 1 1 EP a3 eager bfloat16 mtp")

CASES = [Case(_IDLE.but(requests=[_THREE, [Request(30, 1)]]), "crash", "out of bounds")]
