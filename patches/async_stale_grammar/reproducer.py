"""A request with a grammar, beside a plain one that runs ahead."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.traffic.mix import with_grammar

_WAVE = [with_grammar("regex", Request(6, 7)), Request(9, 6)]
# With the second flag, 0.10.2 keeps vLLM's scheduler.
_OPTIONS = {"async-scheduling": True, "scheduling-policy": "priority"}

CASES = [Case(served("qwen3", [_WAVE], options=_OPTIONS))]
