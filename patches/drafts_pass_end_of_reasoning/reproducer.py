"""The small model tends to go on from I with R, 0 and then a sign. Here 0 ends its reasoning."""

from dataclasses import replace
from types import ModuleType

import wrapt

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.lab.traffic.vocabulary import tokens_in


def use_known_words() -> None:
    def rename(module: ModuleType) -> None:
        module.DeepSeekR1ReasoningParser.start_token = "<"
        module.DeepSeekR1ReasoningParser.end_token = "0"

    wrapt.register_post_import_hook(rename, "vllm.reasoning.deepseek_r1_reasoning_parser")


def _request(prompt: str, answer: str) -> Request:
    fields = {"prompt": tokens_in(prompt), "structured_outputs": {"regex": answer}}
    request = Request(len(prompt), 7, {**fields, "logprobs": None, "ignore_eos": False})
    return request._replace(pattern=f"[^0]*0{answer}")


# The end comes at each place of a step. The second grammar allows what the model would draft.
_WAVE = [
    _request(f"<AB{last}", answer)
    for last in ("9", "I", "R", "CI", "D9")
    for answer in ("[A-F]{2}-[A-F]{9}", "[^A-Z]{2}X.{9}")
]
_MTP = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp 2-drafts")
_SERVER = replace(_MTP, served=True, requests=[*_MTP.requests, _WAVE]).but(
    options={"reasoning-parser": "deepseek_r1"}, plugin=f"{__name__}:use_known_words"
)

CASES = [
    Case(_SERVER, masked=True),
    Case(
        _SERVER.but(options={"async-scheduling": False}),
        releases=">=0.18",
        masked=True,
        alone=False,
    ),
]
