"""A graph that was compiled under one plan is never found under another."""

import pytest

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run


def cache_key(worker):
    """What vLLM hashes of the variables. The selection's own text is left out."""
    from vllm import envs

    return {k: str(v) for k, v in envs.compile_factors().items() if "PATCHES_" in k}


@pytest.mark.any_release
@pytest.mark.releases(">=0.12")
def test_the_plan_is_in_vllms_key():
    probe = f"{__name__}:cache_key"
    experiment = tiny("qwen3", dtype="float16", requests=[[Request(3, 1)]], probe=probe, quick=True)
    none, one, default = (
        run(experiment, selection).workers[0]["probe"]
        for selection in ("none", "allowed-tokens-leak", "default")
    )
    assert not none
    assert one and default and one != default  # noqa: PT018
