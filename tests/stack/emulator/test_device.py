import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator import launch
from vllm_ascend_patches.plan.installation import is_release

MOVES = {
    "to": lambda host: host.to("npu"),
    "to a device object": lambda host: host.to(torch.device("npu:1"), non_blocking=True),
    "to by keyword": lambda host: host.to(device="npu", dtype=host.dtype),
    "to an index": lambda host: host.to(0),
    "npu": lambda host: host.npu(),
    "as_tensor": lambda host: torch.as_tensor(host, device="npu"),
}


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_a_move_to_the_device_copies(move):
    buffer = np.ones(3)
    moved = move(torch.from_numpy(buffer)[1:])
    buffer[:] = 7
    assert moved.is_npu
    assert moved.tolist() == [1, 1]


def test_a_move_to_the_host_copies():
    on_device = torch.ones(2, device="npu")
    on_host = on_device.cpu()
    on_device.zero_()
    assert not on_host.is_npu
    assert on_host.tolist() == [1, 1]


def test_a_tensor_that_is_already_there_stays():
    on_device, on_host = torch.ones(2, device="npu"), torch.ones(2, pin_memory=True)
    assert on_device.to("npu") is on_device
    assert on_host.cpu() is on_host


def test_the_default_device_reaches_the_factories():
    with torch.device("npu"):
        layer, on_host = torch.nn.Linear(2, 2), torch.zeros(2, device="cpu")
    with torch.device("meta"):
        assert torch.zeros(2).is_meta
    assert layer.weight.is_npu
    assert not on_host.is_npu
    assert not torch.zeros(2).is_npu


def test_new_tensors_follow_their_model():
    on_device, on_host = torch.ones(2, device="npu"), torch.ones(2)
    assert torch.zeros_like(on_device).is_npu
    assert on_device.new_zeros(1).is_npu
    assert torch.zeros(1, device=on_device.device).is_npu
    assert not torch.zeros_like(on_host).is_npu


def test_a_device_generator_is_seeded():
    first, second = (torch.Generator(device="npu").manual_seed(3) for _ in range(2))
    assert isinstance(first, torch.Generator)
    assert torch.equal(*(torch.rand(4, device="npu", generator=each) for each in (first, second)))


def test_histc_takes_integers():
    counts = torch.histc(torch.tensor([0, 2, 2, 3], dtype=torch.int32).npu(), bins=4, min=0, max=4)
    assert counts.dtype == torch.int32
    assert counts.tolist() == [1, 0, 2, 1]


def test_factories_can_be_traced():
    def pad(x):
        return torch.cat([x, torch.zeros(2, device=x.device), x.new_ones(1)]).to(torch.float16)

    compiled = torch.compile(pad, backend="eager", fullgraph=True)
    assert compiled(torch.full((1,), 5.0, device="npu")).tolist() == [5, 0, 0, 1]


@pytest.mark.parametrize(
    ("soc", "versions", "build"),
    [("a2", range(220, 226), "_910B"), ("a3", range(250, 256), "_910_93")],
)
def test_the_soc_is_read_on_use(monkeypatch, soc, versions, build):
    from vllm_ascend import _build_info

    monkeypatch.setenv(launch.SOC_VARIABLE, soc)
    assert torch_npu.npu.get_soc_version() in versions
    assert _build_info.__device_type__ == (soc.upper() if is_release(">=0.13") else build)


@pytest.mark.parametrize("rotated", [32, 16])
def test_the_extension_rotates_like_complex_numbers(rotated):
    import vllm_ascend.vllm_ascend_C  # noqa: F401

    angles, positions = torch.randn(9, rotated // 2), torch.tensor([8, 0, 3])
    query, key = torch.randn(3, 4 * 32), torch.randn(3, 2 * 32)
    cache = torch.cat([angles.cos(), angles.sin()], dim=-1)
    results = torch.ops._C_ascend.rotary_embedding(positions, query, key, 32, cache, True)
    for states, result in zip((query, key), results):
        heads = states.view(3, -1, 32)
        pairs = torch.complex(*heads[..., :rotated].chunk(2, dim=-1))
        turned = pairs * torch.exp(1j * angles[positions, None])
        expected = torch.cat([turned.real, turned.imag, heads[..., rotated:]], dim=-1)
        torch.testing.assert_close(result, expected)


def test_the_environment_keeps_what_the_caller_set():
    base = {"PYTHONPATH": "mine", "OMP_NUM_THREADS": "4", launch.SOC_VARIABLE: "a2"}
    result = launch.environment("a3", base)
    assert result["PYTHONPATH"].split(os.pathsep)[1:] == ["mine"]
    assert (result["OMP_NUM_THREADS"], result[launch.SOC_VARIABLE]) == ("4", "a3")
    assert result["VLLM_HOST_IP"] == "127.0.0.1"
    assert launch.environment("a3", result) == result


def test_an_unknown_soc_is_refused():
    with pytest.raises(ValueError, match=r"'310p'.*a2 and a3"):
        launch.environment("310p", {})


@pytest.mark.parametrize("text", ["soon", "0", "nan"])
def test_a_bad_time_limit_is_refused(monkeypatch, text):
    monkeypatch.setenv(launch.TIMEOUT_VARIABLE, text)
    with pytest.raises(ValueError, match=launch.TIMEOUT_VARIABLE):
        launch.collective_timeout()


def test_a_new_process_may_import_in_any_order_and_gets_no_threads():
    program = """
import sys, threading
from vllm_ascend_patches.emulator import collectives, launch, meter
assert "torch" not in sys.modules
import torch_npu, torch
assert torch.ones(1).npu().is_npu and threading.active_count() == 1
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


@pytest.mark.slow
@pytest.mark.releases("<0.13")
def test_an_installed_triton_is_hidden(tmp_path):
    (tmp_path / "triton.py").touch()
    program = """
import importlib.util
assert importlib.util.find_spec("triton")
import torch
assert not importlib.util.find_spec("triton")
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120, cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.releases("==0.13.0")
def test_a_triton_of_another_version_is_hidden_and_our_kernel_stands_in():
    program = """
from vllm_ascend_patches.emulator import launch
launch.TRITON = "0"
import importlib.util, torch
assert not importlib.util.find_spec("triton")
assert torch.ops.vllm.qkv_rmsnorm_rope
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
