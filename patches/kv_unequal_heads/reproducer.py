"""The prefill node has two ranks, and the decode node one."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ROW = "qwen3_moe 1 1 1 - a2 eager bfloat16 decode-for-1x2"
_SAYS = "from TP 2 to TP 1"

CASES = [
    Case(
        in_mode(f"{_ROW}-{connector}").but(answer_within=10),
        *("hang", "no answer"),
        releases=releases,
        masked=True,
        refused_saying=_SAYS,
    )
    for connector, releases in [("mooncake", ">=0.10.1,<0.11"), ("datadist", "<0.12")]
]
