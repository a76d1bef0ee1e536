"""On older releases it starts, and takes data parallelism to go wrong."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_TWO_RANKS = tiny("dbrx", dtype="float16", requests=[[Request(5)], [Request(7)]])

CASES = [
    Case(
        tiny("dbrx", dtype="float16"),
        "crash",
        "no attribute '(moe_comm_method|topk_softmax|is_monolithic)'",
        releases=">=0.10.1",
        masked=True,
    ),
    Case(_TWO_RANKS, releases="<0.10.1", masked=True),
]
