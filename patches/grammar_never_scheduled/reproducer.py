"""A request with a grammar, beside one without."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.sweep.modes import WORDS
from vllm_ascend_patches.lab.traffic.mix import with_grammar

_SERVER = served("qwen3", [[with_grammar("regex", Request(9)), Request(5)]], answer_within=15)

CASES = [Case(WORDS[each](_SERVER), "hang", "no answer") for each in ("balanced", "dynamic-batch")]
