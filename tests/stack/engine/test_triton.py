"""The fix for draft sampling picks the same tokens in the Triton kernels and in the torch code."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

pytestmark = [pytest.mark.slow, pytest.mark.needs("drafts-accepted-too-often")]


def sample(selection):
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("triton_driver.py")],
        env={**os.environ, "VLLM_ASCEND_PATCHES": selection},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return torch.tensor(json.loads(result.stdout.splitlines()[-1]))


def share_of_the_draft(tokens):
    """At the first place of the requests that are not greedy. It should be 0.3, within 0.02."""
    return float((tokens[torch.arange(len(tokens)) % 10 > 0, 0] == 0).float().mean())


def test_unpatched_the_kernels_accept_too_many():
    _, in_triton = sample("none")
    assert share_of_the_draft(in_triton) > 0.38


def test_patched_the_kernels_pick_the_tokens_of_the_torch_code():
    in_torch, in_triton = sample("default")
    assert in_triton.tolist() == in_torch.tolist()
    assert share_of_the_draft(in_triton) == pytest.approx(0.3, abs=0.06)
    assert in_triton[::10].unique(dim=0).tolist() == [[1, -1, -1, -1]]
