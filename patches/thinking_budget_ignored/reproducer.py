"""Each prompt opens its reasoning. The budgets end at every place of a step with drafts."""

from dataclasses import replace

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.lab.traffic.vocabulary import REASONING, tokens_in

_PROMPT = tokens_in(f"ABABAB{REASONING['reasoning_start_str']}AB")
_BARE = Request(len(_PROMPT), 12, {"prompt": _PROMPT, "logprobs": None})
_WAVE = [_BARE, *(_BARE.asking(thinking_token_budget=each) for each in (0, 2, 3, 4, 5, 6, 7, 99))]
_MTP = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp 2-drafts")
_DRAFTING = replace(_MTP, served=True, requests=[*_MTP.requests, _WAVE])
_MARKS = {"reasoning-config": REASONING}

CASES = [
    Case(served("qwen3", [_WAVE], options=_MARKS)),
    Case(_DRAFTING.but(options=_MARKS), masked=True, alone=False),
]
