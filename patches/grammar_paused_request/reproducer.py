"""A request with a grammar and a plain one take turns in a pipeline."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.traffic.mix import with_grammar

_WAVES = [[with_grammar("regex", Request(8)), Request(8)]]
# With the second flag, 0.10.2 keeps vLLM's scheduler.
_OPTIONS = {"max-num-batched-tokens": 8, "scheduling-policy": "priority"}

CASES = [Case(served("qwen3", _WAVES, pp=2, options=_OPTIONS, quick=True), "hang", "KeyError")]
