"""A grammar for xgrammar, and later one that only guidance can handle."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.traffic.mix import with_grammar

_WAVES = [[with_grammar("regex", Request(9))], [with_grammar("rare schema", Request(9, 12))]]
# With this flag, 0.10.2 keeps vLLM's scheduler, which knows grammars.
_OPTIONS = {"scheduling-policy": "priority"}

CASES = [Case(served("qwen3", _WAVES, options=_OPTIONS))]
