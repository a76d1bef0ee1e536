"""Each request fills the context. Some do so with accepted drafts."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.sweep.modes import in_mode

_NGRAM = {
    "method": "ngram",
    "num_speculative_tokens": 3,
    "prompt_lookup_min": 1,
    "prompt_lookup_max": 3,
}
_BASE = tiny(
    "qwen3",
    dtype="float16",
    requests=[[Request(100 + n, 28 - n) for n in range(8)]],
    options={"speculative-config": _NGRAM, "max-model-len": 128},
    quick=True,
)

# The scheduler that is the default on 0.10.2 has a fault of its own at the end of the context.
_CHUNKING = _BASE.but(
    options={"additional-config": {"ascend_scheduler_config": {"enable_chunked_prefill": True}}}
)
_FORESEEABLE = in_mode("qwen3_moe 1 1 1 - a2 eager bfloat16 ngram 2-drafts")

CASES = [
    Case(_BASE, "crash", "could not broadcast", masked=True, releases="!=0.10.2"),
    Case(_FORESEEABLE, "wrong-drafts", releases="<0.11", masked=True, alone=False),
    Case(_CHUNKING, "crash", "could not broadcast", masked=True, releases="==0.10.2"),
]
