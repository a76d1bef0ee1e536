"""One token decodes, so a rank computes under two rows. A probe shows the read, not the NaN."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import DEFINED_ROWS

_ALONE = tiny(
    "mixtral",
    tp=2,
    expert_parallel=True,
    dtype="float16",
    requests=[[Request(5, 8)]],
    probe=DEFINED_ROWS,
    quick=True,
)

CASES = [Case(_ALONE, "crash", "read row 1, which nothing has written")]
