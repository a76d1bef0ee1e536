"""What the emulator adds to Triton's interpreter."""

import importlib

import pytest
import torch

from vllm_ascend_patches.plan.installation import is_release

pytestmark = pytest.mark.releases(">=0.18")
tl = importlib.import_module("triton.language") if is_release(">=0.18") else None


def launch(kernel, *tensors):
    importlib.import_module("triton").jit(kernel)[(1,)](*tensors)


def multiply_add(x, y, out):
    places = tl.arange(0, 100)  # no power of two
    first, second = tl.load(x + places), tl.load(y + places)
    tl.store(out + places, first * second + first)


def test_bfloat16_is_rounded_as_torch_rounds_it():
    x, y, out = torch.randn(3, 100, generator=torch.Generator().manual_seed(0)).bfloat16().to("npu")
    launch(multiply_add, x, y, out)
    assert out.equal(x * y + x)


def move_a_slice(x):
    block = tl.load(x + tl.arange(0, 6))
    part = tl.extract_slice(block, (0,), (2,), (2,)) + tl.get_element(block, (5,))
    tl.store(x + tl.arange(0, 6), tl.insert_slice(block, part, (3,), (2,), (1,)))


def test_ascends_slices():
    x = torch.arange(6.0, device="npu")
    launch(move_a_slice, x)
    assert x.tolist() == [0, 1, 2, 5, 7, 5]


def test_a_graph_replays_a_kernel():
    x, y, out = torch.ones(3, 100, device="npu")
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        launch(multiply_add, x, y, out)
    x.fill_(3)
    graph.replay()
    assert out.tolist() == [6] * 100
