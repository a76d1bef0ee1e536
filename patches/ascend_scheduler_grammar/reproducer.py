"""A plain request, and one with a grammar."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.traffic.mix import with_grammar

_WAVES = [[Request(5, 20), with_grammar("regex", Request(9))]]
_SCHEDULER = {"additional-config": {"ascend_scheduler_config": {"enabled": True}}}

CASES = [Case(served("qwen3", _WAVES, options=_SCHEDULER, quick=True), "crash", "WAITING_FOR_FSM")]
