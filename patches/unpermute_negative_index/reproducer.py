"""A probe shows the index. What a device reads there, no run shows."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import DEFINED_ROWS

_SPLIT = tiny(
    "mixtral",
    tp=2,
    expert_parallel=True,
    dtype="float16",
    requests=[[Request(5, 8)]],
    probe=DEFINED_ROWS,
    quick=True,
)

CASES = [
    Case(_SPLIT, "crash", "read row -1"),
    Case(_SPLIT.but(soc="a3"), "crash", "read row -1", releases="<0.10.2"),
]
