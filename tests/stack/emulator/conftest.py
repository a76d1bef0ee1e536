import pytest
import torch

from vllm_ascend_patches.emulator import observer, sides


@pytest.fixture
def _in_a_worker():
    """A worker never gives its device back, but the other tests pass host tensors freely."""
    torch.npu.set_device("npu:1")
    yield
    sides.selected = None
    observer.detach()
