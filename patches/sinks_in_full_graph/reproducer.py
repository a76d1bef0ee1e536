"""Three requests are padded to four, and pass the window. FULL has their prompts in a graph too."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.sweep.modes import WORDS

_REQUESTS = [[Request(2, 7), Request(4, 10), Request(9, 14)]]
_BASE = tiny(
    "gpt_oss",
    dtype="float16",
    eager=False,
    config={"sliding_window": 8},
    requests=_REQUESTS,
    quick=True,
)

CASES = [Case(WORDS[each](_BASE), masked=True) for each in ("full-decode", "full")]
