"""The second prompt finds its first block in the prefix cache."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_ALIKE = [[Request(130, 2, story=1), Request(140, 2, story=1)]]

CASES = [
    Case(
        tiny("deepseek_v3", dtype="float16", requests=_ALIKE, quick=True),
        fails_as="crash",
        saying="npu_paged_cache_load: value must be torch.float16",
    )
]
