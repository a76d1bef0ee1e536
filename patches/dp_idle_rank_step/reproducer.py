"""The second rank finishes first."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

CASES = [
    Case(
        tiny(
            "deepseek_v3",
            dtype="float16",
            requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]],
        ),
        "hang",
        "broadcast.*all_gather|all_gather.*broadcast",
    )
]
