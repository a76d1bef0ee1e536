"""A request that is preempted after its prompt, and a chunked prompt that sits out steps."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_PREEMPTED = served(
    "qwen3",
    [[Request(120, 20), Request(120, 20).asking(prompt_logprobs=2)]],
    options={"max-model-len": 256, "max-num-batched-tokens": 256, "num-gpu-blocks-override": 4},
    quick=True,
)
# The second prompt takes seven tokens of each step. The last token goes to the first request
# whenever that is back from the pipeline, and else to the third.
_CHUNKED = served(
    "qwen3",
    [[Request(1, 12), Request(70, 2), Request(30, 2).asking(prompt_logprobs=2)]],
    options={
        "max-num-batched-tokens": 8,
        "long-prefill-token-threshold": 7,
        "scheduling-policy": "priority",  # with it, 0.10.2 keeps vLLM's scheduler
    },
    pp=2,
    plugin="vllm_ascend_patches.lab.unwritten:mark_unwritten_memory",
    quick=True,
)

CASES = [
    Case(_PREEMPTED, releases="<0.12"),
    Case(_CHUNKED, "crash", "Out of range float", releases=">=0.12,<0.18", masked=True),
    Case(_CHUNKED, "crash", "Out of range float", releases="==0.10.1", masked=True, alone=False),
    Case(_CHUNKED.but(options={"async-scheduling": False}), releases=">=0.18", masked=True),
]
