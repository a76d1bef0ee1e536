"""MC2 has room for one request's two tokens here. The second prompt starts beside an idle rank."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_FUSED = in_mode("deepseek_v3 2 1 1 EP a3 eager w8a8 mtp fused-mc2")
_FLOAT = in_mode("deepseek_v3 1 1 2 EP a3 eager w8a8 mtp fused-mc2 float-mtp")
_LATE = [[Request(5, 6), Request(22, 6)], [Request(7, 1)]]

CASES = [
    Case(_FUSED.but(requests=_LATE, options={"max-num-seqs": 1}), "hang", "dispatch_ffn_combine"),
    Case(_FLOAT, "crash", "scale1"),
]
