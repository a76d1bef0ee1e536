"""The first small step meets it."""

from vllm_ascend_patches.verify.case import Case, Launch

_LAUNCH = Launch("mixtral", soc="a3", expert_parallel=True, dtype="float16")

CASES = [Case(_LAUNCH, "crash", "has no len")]
