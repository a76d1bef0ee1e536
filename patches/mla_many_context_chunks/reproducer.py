"""In the second step, 98 prompts find a prefix in the cache. The longest has 16 chunks of 512."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import BLOCK, Request, tiny

_LONG = 61 * BLOCK + 2
_REQUESTS = [*[Request(_LONG, 1, story=1)] * 2, *[Request(BLOCK + 9, 1, story=1)] * 97]
_SIZES = {"max-model-len": _LONG + 1, "max-num-batched-tokens": _LONG, "max-num-seqs": 100}
_CONFIG = {"num_attention_heads": 1, "num_key_value_heads": 1, "max_position_embeddings": 8192}
_BASE = tiny("deepseek_v3", dtype="bfloat16", config=_CONFIG, requests=[_REQUESTS], quick=True)

CASES = [Case(_BASE.but(options=_SIZES), "crash", "it joins 1 to 16 parts")]
