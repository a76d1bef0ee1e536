"""Three answers, of which two must wait."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served

_WAVES = [[Request(5, 4, {"temperature": 1, "n": 3})]]
_OPTIONS = {"scheduling-policy": "priority", "max-num-seqs": 1}

CASES = [Case(served("qwen3", _WAVES, options=_OPTIONS), "crash", "'<' not supported")]
