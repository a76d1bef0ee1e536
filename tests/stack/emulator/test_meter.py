import os

import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator import launch, meter, observer
from vllm_ascend_patches.emulator.meter import Event

LIBRARY = torch.library.Library("meter_test", "DEF")
LIBRARY.define("scaled_swiglu(Tensor x) -> Tensor")
LIBRARY.impl("scaled_swiglu", lambda x: torch_npu.npu_swiglu(x) * x.max().item(), "PrivateUse1")

SWIGLU = Event("operator", "npu_swiglu")

READS = {
    "item": lambda x: x.sum().item(),
    "tolist": lambda x: x.tolist(),
    "numpy": lambda x: x.numpy(),
    "cpu": lambda x: x.cpu().tolist(),
    "to": lambda x: x.to("cpu").numpy(),
    "bool": lambda x: bool(x.any()),
    "int": lambda x: int(x[0]),
    "slice bound": lambda x: x[: x[1]],
    "copy": lambda x: torch.empty(4, dtype=x.dtype).copy_(x).tolist(),
    "mask": lambda x: x[x > 1],
    "nonzero": lambda x: x.nonzero(),
    "where": lambda x: torch.where(x > 1),
    "unique": lambda x: x.unique(),
    "bincount": lambda x: x.bincount(),
    "repeat_interleave": lambda x: x.repeat_interleave(x),
    "equal": lambda x: torch.equal(x, x),
}
NO_READS = {
    "gather": lambda x: x[x],
    "where": lambda x: torch.where(x > 1, x, 0),
    "masked assignment": lambda x: x.clone().__setitem__(x > 1, 0),
    "assignment": lambda x: x.clone().__setitem__(1, 0),
    "repeat_interleave": lambda x: x.repeat_interleave(x, output_size=6).repeat_interleave(2),
}


@pytest.fixture(params=[False, True], ids=["autograd", "inference"])
def _either_mode(request):
    with torch.inference_mode(request.param):
        yield


@pytest.mark.usefixtures("_either_mode")
@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_read_counts_once_and_only_on_the_device(read):
    on_device, on_host = torch.arange(4, device="npu"), torch.arange(4)
    with meter.recording() as events:
        read(on_host * 1)
        assert events == []
        read(on_device * 1)
    assert [event.kind for event in events] == ["host-read"]


@pytest.mark.usefixtures("_either_mode")
@pytest.mark.parametrize("compute", NO_READS.values(), ids=NO_READS)
def test_work_of_known_shape_is_no_read(compute):
    with meter.recording() as events:
        compute(torch.arange(4, device="npu"))
    assert events == []


def test_what_a_kernel_reads_is_not_counted_but_its_result_is_on_the_device():
    sorted_ids = torch.tensor([0, 0, 2], dtype=torch.int32, device="npu")
    with meter.recording() as events:
        torch_npu.npu_moe_compute_expert_tokens(sorted_ids, 3).tolist()
    assert events == [
        Event("operator", "npu_moe_compute_expert_tokens"),
        Event("host-read", "tolist"),
    ]


@pytest.mark.usefixtures("_either_mode")
def test_the_meter_sees_inside_a_custom_op():
    with meter.recording() as events:
        torch.ops.meter_test.scaled_swiglu(torch.ones(2, 4, device="npu"))
    assert events == [SWIGLU, Event("host-read", "item")]


def test_reaching_into_an_nz_tensor_converts_it():
    plain, expert = torch.ones(4, 2, 2, device="npu"), torch.ones(2, 2, device="npu")
    tiled = torch_npu.npu_format_cast(plain, 29)
    with meter.recording() as events:
        plain[1].copy_(expert)
        tiled.copy_(plain)
        assert events == []
        tiled[1].copy_(expert)
        tiled[2].clone()
    assert events == [Event("conversion", "copy_"), Event("conversion", "clone")]


@pytest.mark.usefixtures("_either_mode")
def test_only_the_devices_work_is_counted():
    on_device, on_host = torch.ones(2, 4, device="npu"), torch.ones(2, 4)
    with observer.counting() as launched:
        torch.empty(8, device="npu").copy_((on_host + 1).view(8))
        torch_npu.npu_swiglu(on_device.float()[:1].sigmoid())
    assert launched == {"copy_": 1, "sigmoid": 1, "npu_swiglu": 1}


def test_recordings_nest_and_overlap():
    x = torch.ones(2, 4, device="npu")
    first = meter.start()
    torch_npu.npu_swiglu(x)
    second = meter.start()
    with meter.recording() as third:
        torch_npu.npu_swiglu(x)
    assert meter.stop(first) is first
    x.tolist()
    assert meter.stop() is second
    torch_npu.npu_swiglu(x)
    assert first == [SWIGLU, SWIGLU]
    assert second == [SWIGLU, Event("host-read", "tolist")]
    assert third == [SWIGLU]
    with pytest.raises(RuntimeError, match="no such recording"):
        meter.stop()


def test_the_meter_lets_dynamo_compile_and_does_not_count_its_tracing():
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph

    compiled = torch.compile(lambda x: torch_npu.npu_swiglu(x) + 1, backend=backend, fullgraph=True)
    x = torch.ones(2, 4, device="npu")
    with meter.recording() as events:
        compiled(x)
    assert events == [SWIGLU]
    assert len(graphs) == 1


def test_the_trace_leaves_out_a_line_that_is_being_written(tmp_path, monkeypatch):
    monkeypatch.setenv(launch.TRACE_VARIABLE, str(tmp_path))
    event = Event("collective", "all_reduce", (0, 2), False, 8)
    meter.emit(event)
    with (tmp_path / f"{os.getpid()}.jsonl").open("a") as trace:
        trace.write('{"rank": nu')
    assert meter.read_trace(tmp_path) == {None: [event]}
