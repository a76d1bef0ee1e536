"""Two DP ranks share the head. Their batches differ, and one goes idle first."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served, tiny

_SIZE = {"lmhead_tensor_parallel_size": 2}
_EARLIER = {"additional-config": _SIZE, "data-parallel-size": 2}
_LATER = {**_EARLIER, "additional-config": {"finegrained_tp_config": _SIZE}}
_NGRAM = {"method": "ngram", "num_speculative_tokens": 1, "prompt_lookup_max": 2}
_DRAFTING = {**_EARLIER, "speculative-config": _NGRAM}
_REQUESTS = [[Request(5, 6), Request(12, 3)], [Request(4, 2)]]
_QWEN = tiny("qwen3_moe", expert_parallel=True, requests=_REQUESTS, quick=True)
_WAVE = [Request(size, 2).asking(prompt_logprobs=2) for size in (9, 14, 6)]
_ASKING = served("mixtral", [_WAVE], expert_parallel=True)

CASES = [
    Case(_QWEN.but(dtype="float16", options=_EARLIER), releases="<0.10.2"),
    Case(_ASKING.but(options=_EARLIER), "hang", "all_gather", releases="==0.10.2", alone=False),
    Case(
        _ASKING.but(options=_LATER),
        "hang",
        "all_gather",
        releases=">=0.12",
        masked=True,
        alone=False,
    ),
    Case(_QWEN.but(tp=2, config={"tie_word_embeddings": True}, options=_LATER), releases=">=0.12"),
    Case(_QWEN.but(dtype="float16", options=_DRAFTING), "hang", "all_gather", releases="==0.10.2"),
    Case(_ASKING.but(options=_EARLIER), "hang", "all_gather", releases="==0.11.0"),
]
