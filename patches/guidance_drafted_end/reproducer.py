"""In the prompt the end follows an A, so ngram drafts it. A bias has it rejected."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.sweep.modes import WORDS

_FIELDS = {"prompt": [1, 0, 5], "structured_outputs": {"regex": "A+"}, "logit_bias": {"0": -30}}
_REQUEST = Request(3, 8, {**_FIELDS, "logprobs": None}, pattern="A+")
_SERVER = served("qwen3", [[_REQUEST]], options={"guided-decoding-backend": "guidance"}, quick=True)
_LATER_FLAG = {
    "guided-decoding-backend": None,
    "structured-outputs-config": {"backend": "guidance"},
}

CASES = [
    Case(WORDS["ngram"](_SERVER), releases="<0.11", masked=True),
    Case(WORDS["ngram"](_SERVER.but(options=_LATER_FLAG)), releases=">=0.11", masked=True),
]
