"""With a prefix cache, only the scheduler can tell that a prompt is too long for its step."""

import pytest

from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.runner import run

pytestmark = [pytest.mark.slow, pytest.mark.needs("ascend-scheduler-long-prompt")]
OPTIONS = {
    "additional-config": {"ascend_scheduler_config": {"enabled": True}},
    "max-num-batched-tokens": 32,
    "enable-prefix-caching": True,
}


def test_it_ends_for_its_length_and_the_server_goes_on():
    waves = [[Request(50, 2, {"stop": ["never"]})], [Request(5, 2)]]
    outcome = run(served("qwen3", waves, options=OPTIONS), "default")
    assert outcome.score, outcome.detail
    assert outcome.score.agreeing == 2  # the second request
    (problem,) = outcome.score.problems
    assert "ended as (0, 'length', '')" in problem
