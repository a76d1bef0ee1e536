"""One request, so that none moves within the batch."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

CASES = [
    Case(
        tiny(model, pp=2, eager=eager, dtype="float16", requests=[[Request(11)]]),
        "crash",
        "NoneType",
        releases=releases,
        masked=True,
    )
    for model, releases in [("granitemoe", "<0.11"), ("flex_olmo", ">=0.12")]
    for eager in (True, False)
]
