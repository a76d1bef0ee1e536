"""It needs the default set: on 0.9.2 for data parallelism, on 0.10.2 for its KV cache."""

from vllm_ascend_patches.verify.case import Case, Launch, Request

_TWO_RANKS = Launch("dbrx", dtype="float16", requests=[[Request(5)], [Request(7)]])

CASES = [
    Case(
        Launch("dbrx", dtype="float16"),
        "crash",
        "no attribute '(moe_comm_method|topk_softmax)'",
        releases=["0.10.1.1", "0.10.2", "0.12.0"],
        hidden=True,
    ),
    Case(_TWO_RANKS, releases=["0.9.2", "0.10.0"], hidden=True),
]
