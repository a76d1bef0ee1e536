"""vLLM's offline engine keeps no such metrics."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ROW = in_mode("qwen3_moe 2 1 1 EP a2 eager bfloat16 ngram")

CASES = [Case(_ROW.but(served=True, quick=False), "crash", "Prometheus metrics", alone=False)]
