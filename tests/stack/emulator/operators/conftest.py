import pytest
import torch

from vllm_ascend_patches.emulator.operators import rotary, waivers


@pytest.fixture(autouse=True)
def _as_in_a_new_process():
    torch.manual_seed(0)
    waivers.take_used()
    rotary.first_table.clear()
    yield
    rotary.first_table.clear()


@pytest.fixture(params=[torch.float32, torch.float16, torch.bfloat16], ids=str)
def dtype(request):
    return request.param


@pytest.fixture
def assert_rounded():
    """Compare with a float64 formula, allowing for float32 arithmetic and a single rounding."""

    def check(actual, exact, dtype):
        assert actual.dtype == dtype
        half_a_step = torch.finfo(dtype).eps / 2
        torch.testing.assert_close(actual.double(), exact.double(), rtol=half_a_step, atol=2e-5)

    return check
