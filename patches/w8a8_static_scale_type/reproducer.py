"""Checkpoints as ModelSlim publishes them, each served in the other half type."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.published import DEEPSEEK, as_published

_FOR_FLOAT16 = {**DEEPSEEK, "torch_dtype": "float16"}

CASES = [
    Case(as_published(tiny("deepseek_v3", dtype="bfloat16"), _FOR_FLOAT16, w8a8=True)),
    Case(
        as_published(tiny("deepseek_v3", dtype="float16"), DEEPSEEK, w8a8=True),
        masked=True,
        alone=False,
    ),
]
