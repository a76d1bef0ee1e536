"""The second rank finishes first."""

from vllm_ascend_patches.verify.case import Case, Launch, Request

CASES = [
    Case(
        Launch(
            "deepseek_v3",
            dtype="float16",
            requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]],
        ),
        "hang",
        "broadcast.*all_gather|all_gather.*broadcast",
    )
]
