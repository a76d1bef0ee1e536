"""The prefill node has two ranks, and a cache that the first waves fill."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ROW = "deepseek_v3 1 1 2 - a2 eager bfloat16 prefill-for-1x1"

CASES = [
    Case(
        in_mode(f"{_ROW}-{connector}").but(answer_within=15),
        *("hang", "no answer"),
        releases=releases,
        masked=True,
    )
    for connector, releases in {"mooncake": ">=0.10.2", "datadist": "<0.10.2"}.items()
]
