import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator import meter
from vllm_ascend_patches.emulator.observer import HostReadInCapture

SETTINGS = {"scale": 2}
LIBRARY = torch.library.Library("graph_test", "DEF")
LIBRARY.define("scaled(Tensor x) -> Tensor")
LIBRARY.impl("scaled", lambda x: x * SETTINGS["scale"], "PrivateUse1")


@torch.library.custom_op("graph_test::double_", mutates_args=["x"])
def double_(x: torch.Tensor) -> None:
    x.mul_(2)


@pytest.fixture(params=[False, True], ids=["autograd", "inference"], autouse=True)
def _either_mode(request):
    with torch.inference_mode(request.param):
        yield


def capture(function):
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph, pool=torch.npu.graph_pool_handle()):
        output = function()
    return graph, output


def test_a_replay_computes_from_the_new_contents_of_its_inputs():
    def layer(x):
        total = torch.zeros(4, 2, device="npu")
        total += torch_npu.npu_swiglu(x.t().contiguous())
        total[1:3].mul_(torch.tensor(3.0))
        total.unsqueeze_(0)
        return total.transpose(1, 2).reshape(-1).half().sort().values

    x = torch.randn(4, 4, device="npu")
    graph, output = capture(lambda: layer(x))
    for _ in range(2):
        x.normal_()
        graph.replay()
        assert torch.equal(output, layer(x))


def test_a_replay_keeps_the_addresses_of_the_capture():
    x = torch.ones(2, device="npu")
    graph, output = capture(lambda: x + 1)
    x.data = torch.zeros(2, device="npu")
    graph.replay()
    assert output.tolist() == [2, 2]


def test_python_inside_a_custom_op_is_frozen(monkeypatch):
    x = torch.ones(1, device="npu")
    graph, output = capture(lambda: torch.ops.graph_test.scaled(x))
    monkeypatch.setitem(SETTINGS, "scale", 100)
    x.fill_(3)
    graph.replay()
    assert output.item() == 6


def test_a_functionalized_in_place_operator_is_replayed():
    @torch.compile(backend="aot_eager", fullgraph=True)
    def layer(x):
        y = x + 1
        torch.ops.graph_test.double_(y)
        return y

    x = torch.ones(1, device="npu")
    graph, output = capture(lambda: layer(x))
    x.fill_(3)
    graph.replay()
    assert output.item() == 8


def test_host_tensors_are_frozen():
    x, counts = torch.ones(4, device="npu"), torch.tensor([1, 2])
    graph, output = capture(lambda: x[: counts.sum()] * counts[1])
    counts += 1
    x.fill_(5)
    graph.replay()
    assert output.tolist() == [10, 10, 10]


def test_a_copy_to_the_device_reads_the_host_buffer_at_each_replay():
    buffer = torch.ones(2, pin_memory=True)
    graph, output = capture(lambda: buffer.to("npu", non_blocking=True) + 1)
    buffer.fill_(5)
    graph.replay()
    assert output.tolist() == [6, 6]


@pytest.mark.parametrize(
    "read",
    [torch.Tensor.item, torch.Tensor.tolist, torch.Tensor.cpu, bool, torch.nonzero],
    ids=["item", "tolist", "cpu", "bool", "nonzero"],
)
def test_a_host_read_spoils_the_capture(read):
    x, graph = torch.ones(1, device="npu"), torch.npu.NPUGraph()
    with pytest.raises(HostReadInCapture), torch.npu.graph(graph):
        read(x + 1)
    read(x)
    with pytest.raises(RuntimeError, match="not been captured"):
        graph.replay()


def test_synchronizing_spoils_the_capture():
    with pytest.raises(HostReadInCapture, match="synchronize"):
        capture(torch.npu.current_stream().synchronize)


def test_the_meter_counts_what_a_replay_runs():
    x = torch.ones(2, 4, device="npu")
    with meter.recording() as events:
        graph, _ = capture(lambda: torch_npu.npu_swiglu(x))
        graph.replay()
    assert [event.kind for event in events] == ["capture", "operator", "replay", "operator"]


def graph_with_a_task(x, out):
    """As vllm-ascend captures attention: behind an event, in a group that the host updates."""
    event, stream, handles = torch.npu.ExternalEvent(), torch.npu.current_stream(), []

    def step():
        doubled = x * 2
        event.wait(stream)
        event.reset(stream)
        torch.npu.graph_task_group_begin(stream)
        torch.add(doubled, 1, out=out)
        handles.append(torch.npu.graph_task_group_end(stream))
        return doubled, out * 10

    graph, (doubled, result) = capture(step)
    return graph, event, handles[0], doubled, result


def test_a_replay_waits_for_its_event_and_then_runs_the_updated_task():
    x, out = torch.ones(1, device="npu"), torch.zeros(1, device="npu")
    graph, event, handle, doubled, result = graph_with_a_task(x, out)
    x.fill_(2)
    graph.replay()
    assert (doubled.item(), result.item()) == (4, 30)
    with pytest.raises(RuntimeError, match="still waits"):
        graph.replay()
    torch.npu.graph_task_update_begin(None, handle)
    torch.add(doubled, 5, out=out)
    torch.npu.graph_task_update_end(None)
    event.record()
    assert result.item() == 90

    x.fill_(3)
    graph.replay()
    assert result.item() == 90  # the graph has reset its event
    event.record()
    assert result.item() == 110


def test_an_update_cannot_change_the_operator():
    x, out = torch.ones(1, device="npu"), torch.zeros(1, device="npu")
    _, _, handle, doubled, _ = graph_with_a_task(x, out)
    torch.npu.graph_task_update_begin(None, handle)
    torch.mul(doubled, 5, out=out)
    with pytest.raises(RuntimeError, match="must repeat"):
        torch.npu.graph_task_update_end(None)
