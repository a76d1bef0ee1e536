"""A request with a grammar joins a long plain one."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.traffic.mix import with_grammar

_WAVES = [[Request(5, 60), with_grammar("regex", Request(9))]]

CASES = [Case(served("qwen3", _WAVES, quick=True))]
