"""On 0.10.2 a pipeline needs the default set."""

from vllm_ascend_patches.verify.case import Case, Launch

_OLDER = ["0.10.0", "0.10.1.1", "0.10.2"]

CASES = [
    Case(
        Launch(model, pp=2, eager=eager, dtype="float16"),
        "crash",
        "NoneType",
        releases=releases,
        hidden=True,
    )
    for model, releases in [("granitemoe", _OLDER), ("flex_olmo", ["0.12.0"])]
    for eager in (True, False)
]
