"""As in Moonlight's config.json."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny, tiny_under_torchair

_BASE = tiny("deepseek_v3", dtype="float16", config={"rope_scaling": None}, quick=True)

CASES = [
    Case(_BASE, "crash", "attribute 'cos_cached'|argument 'max_seq_len'"),
    Case(
        tiny_under_torchair(config={"rope_scaling": None}),
        "crash",
        "cos_cached|scaling_factor",
        releases="<0.12",
        masked=True,
        alone=False,
    ),
]
