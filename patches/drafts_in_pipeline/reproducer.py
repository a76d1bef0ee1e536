"""The last stage has the drafter, and the first has the embedding."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Experiment, Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PIPELINE = in_mode("deepseek_v3 1 2 1 - a2 eager bfloat16 mtp")

# These two take turns, so the first stage must put a request's tokens together again.
_IN_TURNS = _PIPELINE.but(
    requests=[[Request(16, 14), Request(16, 14)]], options={"max-num-batched-tokens": 16}
)
_NGRAM = in_mode("qwen3_moe 1 2 1 - a2 eager bfloat16 ngram").but(answer_within=20)
_NGRAM_IN_TURNS = in_mode("qwen3_moe 1 2 1 - a2 eager bfloat16 ngram 2-drafts").but(
    requests=[[Request(16, 24), Request(16, 24), Request(30, 20)]],
    options={"max-num-batched-tokens": 16},
)
_REFUSED = "one pipeline stage"


def _with_ngram(experiment: Experiment, fails_as: str, saying: str, releases: str) -> Case:
    return Case(
        experiment,
        fails_as,
        saying,
        releases=releases,
        masked=True,
        alone=False,
        refused_saying=_REFUSED,
    )


CASES = [
    Case(_PIPELINE, "crash", "PPMissingLayer", releases="==0.12.0", refused_saying=_REFUSED),
    Case(_IN_TURNS, releases="<0.10", masked=True, refused_saying=_REFUSED),
    Case(
        _PIPELINE, "crash", "^AssertionError$", releases=">=0.10,<0.10.2", refused_saying=_REFUSED
    ),
    Case(
        _PIPELINE,
        "hang",
        "a worker",
        releases=">=0.10.2,<0.12",
        masked=True,
        refused_saying=_REFUSED,
    ),
    _with_ngram(_NGRAM_IN_TURNS, "wrong-output", "", "<0.10.2"),
    _with_ngram(_NGRAM, "crash", "^AssertionError$", "==0.10.2"),
    _with_ngram(_NGRAM, "hang", "IndexError", "==0.12.0"),
    Case(
        _NGRAM, "hang", "IndexError", releases=">=0.13,<0.23", masked=True, refused_saying=_REFUSED
    ),
    Case(
        _PIPELINE, "hang", "IndexError", releases="==0.13.0", masked=True, refused_saying=_REFUSED
    ),
    Case(_NGRAM, releases=">=0.23", masked=True, refused_saying=_REFUSED),
]
