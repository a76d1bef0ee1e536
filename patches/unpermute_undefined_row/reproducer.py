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
# Async scheduling is the default from 0.18 on.
_IN_STEP = _ALONE.but(options={"async-scheduling": False})
_READ = "read row 1, which nothing has written"

CASES = [
    Case(_ALONE, "crash", _READ, releases="<0.18"),
    Case(_IN_STEP, "crash", _READ, releases=">=0.18,<0.23"),
    Case(_IN_STEP, "hang", _READ, releases=">=0.23"),  # its engine waits for the other worker
]
