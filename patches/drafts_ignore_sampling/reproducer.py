"""Requests that repeat themselves, so that ngram drafts for them. MTP drafts for all."""

from dataclasses import replace

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.sweep.modes import WORDS, in_mode

_BARE = Request(60, 12, {"logprobs": None})  # ngram drafts nothing beside log-probabilities
_FOR_NGRAM = [
    _BARE.asking(allowed_token_ids=[3, 4, 5]),
    _BARE.asking(logit_bias={"7": 20, "8": 20}, temperature=1, seed=1),
    _BARE.asking(min_tokens=12, stop_token_ids=list(range(250))),
]
_FOR_MTP = [
    Request(5, 9, {"logprobs": 2}),
    Request(10, 9, {"frequency_penalty": -1.5}),
    Request(22, 9, {"temperature": 1, "min_p": 0.5, "seed": 1}),
]
_SEEDED = [Request(22, 12, {"temperature": 1, "seed": seed}) for seed in range(3)]

_NGRAM = WORDS["3-drafts"](WORDS["ngram"](served("qwen3", [_FOR_NGRAM], quick=True)))
_PLAIN = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp")
_MTP = replace(_PLAIN, served=True, requests=[*_PLAIN.requests, _FOR_MTP])

CASES = [
    Case(_NGRAM, masked=True, releases="<0.13"),
    Case(_MTP, "crash", "status 500", masked=True, alone=False, releases="==0.10.2"),
    Case(_NGRAM, "crash", "repeats must have the same size", masked=True, releases="==0.13.0"),
    Case(replace(_MTP, requests=[*_PLAIN.requests, _SEEDED]), masked=True, releases=">=0.18"),
]
