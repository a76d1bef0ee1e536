"""What each release makes of a request for full graphs, and that `audit` knows it."""

from dataclasses import replace

import pytest

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.plan.installation import nearest_release

pytestmark = pytest.mark.slow
DECODES, PIECES = 3, 3  # two layers' attention cuts the model into three


def on(releases, *values):
    return pytest.param(*values, marks=pytest.mark.releases(releases))


@pytest.mark.parametrize(
    ("settings", "replays"),
    [
        on(">=0.12", {"cudagraph_mode": "FULL_DECODE_ONLY"}, DECODES),
        on(">=0.12", {"cudagraph_mode": "FULL"}, 1 + DECODES),
        on(">=0.10.1", {"cudagraph_mode": "FULL_AND_PIECEWISE"}, (1 + DECODES) * PIECES),
        on("<0.11", {"cudagraph_mode": "FULL_DECODE_ONLY"}, (1 + DECODES) * PIECES),
        on("<0.11", {"full_cuda_graph": True}, (1 + DECODES) * PIECES),
    ],
)
def test_the_graphs_that_run_are_those_that_audit_names(settings, replays):
    experiment = tiny(
        "qwen3",
        eager=False,
        dtype="float16",
        requests=[[Request(n, 1 + DECODES) for n in (2, 1, 4)]],
        options={"compilation-config": {**settings, "cudagraph_capture_sizes": [4, 8]}},
        quick=True,
    )
    outcome = run(experiment, "default")
    assert outcome.verdict == "right", outcome.detail
    assert len(outcome.names("replay")) == replays
    launch = replace(experiment.launch, release=nearest_release().name)
    assert FEATURES["full-graph"].is_in(launch) == (replays <= 1 + DECODES)
