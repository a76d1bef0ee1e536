"""The second rank finishes first."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny, tiny_under_torchair

# The second prompt gets a step to itself, when the other rank has finished.
_ONE_PREFILLS = tiny_under_torchair(
    requests=[[Request(100, 3), Request(100, 3)], [Request(7, 1)]], quick=True
).but(options={"max-num-batched-tokens": 104, "max-model-len": 104})

CASES = [
    Case(
        tiny(
            "deepseek_v3",
            dtype="float16",
            requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]],
        ),
        "hang",
        "broadcast.*all_gather|all_gather.*broadcast",
    ),
    Case(_ONE_PREFILLS, masked=True, alone=False, releases="<0.10"),
]
