"""vLLM's offline engine keeps no such metrics."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_NGRAM = {"method": "ngram", "num_speculative_tokens": 1, "prompt_lookup_max": 3}
_OPTIONS = {"data-parallel-size": 2, "speculative-config": _NGRAM}

CASES = [Case(served("qwen3", [[Request(5, 1)]], options=_OPTIONS), "crash", "Prometheus metrics")]
