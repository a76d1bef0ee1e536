"""Before 0.12.0, the routing function fails first."""

from vllm_ascend_patches.verify.case import Case, Launch

_LAUNCH = Launch("llama4_text", dtype="float16")

CASES = [
    Case(_LAUNCH, "crash", "unexpected keyword argument 'model'", releases=["0.10.2"], hidden=True),
    Case(_LAUNCH, "crash", "^AssertionError$", releases=["0.12.0"], hidden=True),
]
