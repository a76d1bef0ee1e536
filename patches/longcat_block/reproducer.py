"""Half as many zero experts as real ones, as published."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny

_AS_SAVED = tiny("longcat_flash", dtype="float16", quick=True)
# The published config.json counts the blocks alone.
_BY_BLOCKS = _AS_SAVED.but(options={"hf-overrides": {"num_hidden_layers": 2}})

CASES = [
    Case(_BY_BLOCKS, "crash", "llama_4_scaling|select_experts|only contain one integer"),
    Case(_AS_SAVED, "crash", "not initialized|only contain one integer"),
]
