"""What the emulator adds to Triton's interpreter."""

import importlib
import os

import pytest
import torch

from vllm_ascend_patches.emulator import meter, triton_qkv, triton_rotary, triton_swiglu
from vllm_ascend_patches.plan.installation import is_release

pytestmark = pytest.mark.releases(">=0.13")
tl = importlib.import_module("triton.language") if is_release(">=0.13") else None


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


def multiply_matrices(x, y, out):
    places = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    tl.store(out + places, tl.dot(tl.load(x + places), tl.load(y + places)))


def test_matrices_in_bfloat16_are_multiplied_by_their_values():
    x, y = torch.randn(2, 16, 16, generator=torch.Generator().manual_seed(0)).bfloat16().to("npu")
    out = torch.zeros(16, 16, device="npu")
    launch(multiply_matrices, x, y, out)
    torch.testing.assert_close(out, x.float() @ y.float())


def move_a_slice(x):
    block = tl.load(x + tl.arange(0, 6))
    part = tl.extract_slice(block, (0,), (2,), (2,)) + tl.get_element(block, (5,))
    tl.store(x + tl.arange(0, 6), tl.insert_slice(block, part, (3,), (2,), (1,)))


def test_ascends_slices():
    x = torch.arange(6.0, device="npu")
    launch(move_a_slice, x)
    assert x.tolist() == [0, 1, 2, 5, 7, 5]


def saturate_exp(x, out):
    places = tl.arange(0, 3)
    tl.store(out + places, tl.math.exp(tl.load(x + places)).cast(tl.int8, overflow_mode="saturate"))


def test_exp_in_bfloat16_and_a_saturating_cast():
    out = torch.zeros(3, dtype=torch.int8, device="npu")
    launch(saturate_exp, torch.tensor([0, 2, 6]).bfloat16().to("npu"), out)
    assert out.tolist() == [1, 7, 127]


def test_a_graph_replays_a_kernel():
    x, y, out = torch.ones(3, 100, device="npu")
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        launch(multiply_add, x, y, out)
    x.fill_(3)
    graph.replay()
    assert out.tolist() == [6] * 100


@pytest.mark.releases(">=0.18")
@pytest.mark.parametrize("is_neox", [True, False])
@pytest.mark.parametrize(("size", "launches"), [(16, 1), (8, 1), (12, 2)])
def test_the_rotary_shortcut_gives_the_kernels_bits(monkeypatch, is_neox, size, launches):
    """With a size that is no power of two the kernel differs from torch, and so runs in full."""
    from vllm_ascend.ops.triton import rope, triton_utils

    triton_utils.init_device_properties_triton()
    shortcut, interpreted = triton_rotary.run, []

    def counting(interpret, arguments):
        shortcut(lambda **given: interpreted.append(interpret(**given)), arguments)

    def turned(run):
        monkeypatch.setattr(triton_rotary, "run", run)
        torch.manual_seed(0)
        shapes = (20, 4, 16), (20, 2, 16), (32, size)
        query, key, table = (torch.randn(each).bfloat16().to("npu") for each in shapes)
        query[:7] = torch.nan  # these would agree whatever the size
        given = {"cos_sin_cache": table, "positions": torch.arange(20, device="npu")}
        given |= {"rope_dim": size, "is_neox_style": is_neox}
        return torch.cat(rope.rope_forward_triton(query, key, **given), dim=1).nan_to_num(1000)

    assert turned(counting).equal(turned(lambda interpret, arguments: interpret(**arguments)))
    assert len(interpreted) == launches


@pytest.mark.releases("==0.13.0")
@pytest.mark.parametrize("has_bias", [False, True])
@pytest.mark.parametrize("is_ours_wrong", [False, True])
def test_the_qkv_shortcut_gives_the_kernels_bits(monkeypatch, has_bias, is_ours_wrong):
    from vllm_ascend.ops.triton import triton_utils
    from vllm_ascend.ops.triton.linearnorm import split_qkv_rmsnorm_rope as upstream

    triton_utils.init_device_properties_triton()
    shortcut, ours, rows = triton_qkv.run, triton_qkv._normed_and_turned, []
    if is_ours_wrong:
        monkeypatch.setattr(triton_qkv, "_normed_and_turned", lambda *args: -ours(*args))

    def counting(interpret, arguments):
        shortcut(lambda **given: rows.append(given["batch_size"]) or interpret(**given), arguments)

    def outputs(run):
        monkeypatch.setattr(triton_qkv, "run", run)
        torch.manual_seed(0)
        shapes = (40, 1024), (1, 40, 1, 128), (1, 40, 1, 128), *[(128,)] * 4
        *inputs, q_bias, k_bias = (torch.randn(each).bfloat16().to("npu") for each in shapes)
        biases = [q_bias, k_bias] * has_bias
        return torch.cat(
            upstream.split_qkv_rmsnorm_rope_impl(*inputs, 512, 256, 128, 1e-6, *biases), dim=1
        )

    assert outputs(counting).equal(outputs(lambda interpret, arguments: interpret(**arguments)))
    assert rows == [6, *[40] * is_ours_wrong]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("is_ours_wrong", [False, True])
def test_the_swiglu_shortcut_gives_the_kernels_bits(monkeypatch, dtype, is_ours_wrong):
    from vllm_ascend.ops.triton import triton_utils
    from vllm_ascend.ops.triton.activation.swiglu_quant import swiglu_quant

    triton_utils.init_device_properties_triton()
    shortcut, ours, rows = triton_swiglu.run, triton_swiglu._quantized, []
    if is_ours_wrong:
        monkeypatch.setattr(triton_swiglu, "_quantized", lambda x, largest: ours(-x, largest))

    def counting(interpret, arguments):
        def counted(**given):
            rows.append(int(given["group_list_ptr"].sum()))
            interpret(**given)

        shortcut(counted, arguments)

    def outputs(run):
        monkeypatch.setattr(triton_swiglu, "run", run)
        x = torch.randn(50, 256, generator=torch.Generator().manual_seed(0)) * 4
        x[20] = 0  # as a padding token's
        counts = torch.tensor([3, 0, 37], device="npu")
        return [each[:40].tolist() for each in swiglu_quant(x.to(dtype).to("npu"), counts, 1)]

    assert outputs(counting) == outputs(lambda interpret, arguments: interpret(**arguments))
    assert rows == [6, *[40] * is_ours_wrong]


def test_a_running_kernel_shows_life(monkeypatch, tmp_path):
    monkeypatch.setenv("VLLM_ASCEND_PATCHES_EMULATOR_TRACE", str(tmp_path))
    meter.show_life()
    (trace,) = tmp_path.iterdir()
    os.utime(trace, (0, 0))
    monkeypatch.setattr(meter, "emit", lambda event: None)
    launch(multiply_add, *torch.ones(3, 100, device="npu"))
    assert trace.stat().st_mtime > 0
