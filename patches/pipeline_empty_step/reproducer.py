"""One request ends while another goes on."""

from vllm_ascend_patches.verify.case import Case, Launch, Request

_LAUNCH = Launch("mixtral", pp=2, dtype="float16", requests=[[Request(5, 2), Request(11)]])

CASES = [Case(_LAUNCH, "hang", "AssertionError")]
