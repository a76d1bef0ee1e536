"""A plain request, and behind it in the same batch one with a grammar."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.traffic.mix import with_grammar

_WAVE = [Request(8, 40), with_grammar("regex", Request(8))]

CASES = [Case(served("qwen3", [_WAVE], quick=True), "crash", "incompatible function arguments")]
