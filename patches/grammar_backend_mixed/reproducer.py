"""A grammar for xgrammar, and later one that only guidance can handle."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.traffic.mix import with_grammar

_WAVES = [[with_grammar("regex", Request(9))], [with_grammar("rare schema", Request(9, 12))]]
# With this flag, 0.10.2 keeps vLLM's scheduler, which knows grammars.
_OPTIONS = {"scheduling-policy": "priority"}

_SERVER = served("qwen3", _WAVES, options=_OPTIONS)

CASES = [
    Case(_SERVER, releases="<0.23"),
    Case(_SERVER, "crash", "one backend per engine", releases=">=0.23"),
]
