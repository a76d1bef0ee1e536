"""Two DP ranks share the head. Their batches differ, and one goes idle first."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_SIZE = {"lmhead_tensor_parallel_size": 2}
_REQUESTS = [[Request(5, 6), Request(12, 3)], [Request(4, 2)]]
_QWEN = tiny("qwen3_moe", expert_parallel=True, dtype="float16", requests=_REQUESTS, quick=True)
_EARLIER = _QWEN.but(options={"additional-config": _SIZE})
_LATER = _QWEN.but(options={"additional-config": {"finegrained_tp_config": _SIZE}})
_NGRAM = {"method": "ngram", "num_speculative_tokens": 1, "prompt_lookup_max": 2}

CASES = [
    Case(_EARLIER, releases="<0.10.2", masked=True, alone=False),
    Case(_EARLIER.but(options={"speculative-config": _NGRAM}), "hang", releases="==0.10.2"),
    Case(_LATER.but(tp=2, config={"tie_word_embeddings": True}), releases=">=0.12"),
]
