"""The Python names that the docs of version 0.2.0 taught, used as they taught them."""

import os

import torch
import torch_npu

from vllm_ascend_patches import kernels
from vllm_ascend_patches.emulator import launch, meter
from vllm_ascend_patches.emulator.operators import waivers


def test_the_environment():
    made = launch.environment("a3", {**os.environ, "OMP_NUM_THREADS": "3"})
    assert (made["VLLM_ASCEND_PATCHES_EMULATOR_SOC"], made["OMP_NUM_THREADS"]) == ("a3", "3")
    first = made["PYTHONPATH"].split(os.pathsep)[0]
    assert {"torch_npu", "acl", "torchair"} <= set(os.listdir(first))


def test_the_meter(tmp_path):
    with meter.recording() as events:
        torch_npu.npu_swiglu(torch.ones(2, 4))
    assert [(each.kind, each.name) for each in events] == [("operator", "npu_swiglu")]
    assert {"ranks", "on_device", "bytes_sent", "message"} <= set(dir(events[0]))
    started = meter.start()
    torch_npu.npu_swiglu(torch.ones(2, 4))
    meter.stop(started)
    assert started == events
    assert meter.read_trace(tmp_path) == {}
    waivers.take_used()
    assert not waivers.take_used()


def test_the_shim():
    names = "choose_experts quantize route dispatch expert_mlp combine Rule LogicalIds PhysicalIds"
    assert {*names.split(), "Counts", "Ends", "Rows", "Places", "Int8Experts"} <= set(dir(kernels))
    x, weights = torch.ones(2, 64, dtype=torch.float16), torch.ones(2, 1, dtype=torch.float16)
    table = torch.arange(32, dtype=torch.int32)
    ids = kernels.route(kernels.LogicalIds(torch.tensor([[8], [0]], dtype=torch.int32)), table)
    rows, counts, places = kernels.dispatch(kernels.Rows(x), ids, local=range(8, 16), total=32)
    assert counts.values.tolist() == [1, 0, 0, 0, 0, 0, 0, 0]
    assert kernels.combine(rows.values, places, weights)[:, 0].tolist() == [1, 0]
