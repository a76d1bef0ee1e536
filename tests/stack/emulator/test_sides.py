"""In a worker, a tensor on the wrong side is refused where torch_npu refuses it."""

import pickle

import numpy as np
import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator.sides import WrongDeviceError

pytestmark = pytest.mark.usefixtures("_in_a_worker")
NPU, CPU = torch.device("npu:1"), torch.device("cpu")

# Each is right with two tensors on the device, and wrong with the first on the host.
NEED_THE_DEVICE = {
    "sum": lambda first, second: first + second,
    "in place": lambda first, second: second.mul_(first),
    "cat": lambda first, second: torch.cat([second, first]),
    "gather": lambda first, second: first.gather(0, second),
    "index": lambda first, second: first[second],
    "assigned values": lambda first, second: second.__setitem__(second * 1, first),
    "a result": lambda first, second: (first * 2).view(2, 2)[0] + second[:2],
    "an operator": lambda first, second: torch_npu.npu_swiglu(first.float()),
    "by keyword": lambda first, second: torch_npu.npu_rms_norm(second.float(), gamma=first.float()),
}
FROM_HOST_AND_DEVICE = {
    "a number": (lambda host, device: device * host[1], NPU),
    "a host index": (lambda host, device: device[host], NPU),
    "a list of indices": (lambda host, device: host[[0, 1]], CPU),
    "an assignment by a device index": (
        lambda host, device: host.index_put_([device], host + 1),
        CPU,
    ),
    "a copy up": (lambda host, device: device.copy_(host), NPU),
    "a copy down": (lambda host, device: host.copy_(device), CPU),
    "a shape": (lambda host, device: host.expand_as(device), CPU),
    "to its device": (lambda host, device: host.to(device.device), NPU),
    "to the host's": (lambda host, device: device.to(host.device), CPU),
    "to a tensor": (lambda host, device: host.to(device), NPU),
    "type_as": (lambda host, device: host.type_as(device), NPU),
    "a factory": (lambda host, device: torch.ones(1, device=device.device), NPU),
    "a host factory": (lambda host, device: torch.ones(1, device=host.device), CPU),
    "a like": (lambda host, device: torch.ones_like(device, device=CPU), CPU),
    "as_tensor": (lambda host, device: torch.as_tensor(np.ones(1), device=device.device), NPU),
}


@pytest.fixture(params=[False, True], ids=["autograd", "inference"], autouse=True)
def _either_mode(request):
    with torch.inference_mode(request.param):
        yield


@pytest.mark.parametrize("call", NEED_THE_DEVICE.values(), ids=NEED_THE_DEVICE)
def test_a_host_tensor_is_refused(call):
    call(torch.arange(4).npu(), torch.arange(4).npu())
    with pytest.raises(WrongDeviceError, match="on the host"):
        call(torch.arange(4), torch.arange(4).npu())


@pytest.mark.parametrize(("call", "side"), FROM_HOST_AND_DEVICE.values(), ids=FROM_HOST_AND_DEVICE)
def test_what_torch_lets_meet_ends_on_the_right_side(call, side):
    result = call(torch.arange(4), torch.arange(4).npu())
    assert (result.device, result.is_cpu, result.is_npu) == (side, side == CPU, side == NPU)
    if side == CPU:
        with pytest.raises(WrongDeviceError):
            torch.cat([result, torch.ones(1, device="npu")])


@pytest.mark.parametrize("call", [torch.Tensor.numpy, torch.Tensor.pin_memory, np.asarray])
def test_a_device_tensor_is_refused_where_only_the_hosts_will_do(call):
    call(torch.ones(2, device="npu").cpu())
    with pytest.raises(WrongDeviceError, match="on the device"):
        call(torch.ones(2, device="npu"))


def test_a_tensor_of_unknown_side_is_not_refused():
    unknown = pickle.loads(pickle.dumps(torch.ones(2)))
    beside_it = torch.ones(2, device=unknown.device)
    for each in (unknown, beside_it):
        assert (each + torch.ones(2, device="npu")).device == NPU
        assert (each + torch.ones(2)).device == CPU


def test_the_default_device_is_followed():
    with torch.device("npu"):
        on_device = [torch.ones(1), torch.as_tensor([1]), torch.nn.Linear(1, 1).weight]
        on_host = torch.ones(1, device=CPU)
    assert [each.device for each in on_device] == [NPU] * 3
    with pytest.raises(WrongDeviceError):
        on_host + on_device[0]


def test_traced_code_is_checked_too():
    def shifted(x, moved, forgotten):
        return x + torch.ones(2, device=x.device) + moved.to(x.device) + forgotten

    compiled = torch.compile(shifted, backend="eager", fullgraph=True)
    x = torch.ones(2, device="npu")
    assert compiled(x, torch.ones(2), x + 1).tolist() == [5, 5]
    with pytest.raises(WrongDeviceError):
        compiled(x, torch.ones(2), torch.ones(2))


class Weight(torch.nn.Parameter):
    """As vLLM's."""

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        return super().__torch_function__(function, types, args, kwargs or {})


@pytest.mark.releases(">=0.12")  # torch before 2.8 cannot trace such a class
def test_a_parameter_of_a_subclass_can_be_traced():
    weight = Weight(torch.ones(2, device="npu"), requires_grad=False)
    doubled = torch.compile(lambda x: x + weight, backend="eager", fullgraph=True)
    assert (weight.device, doubled(torch.ones(2, device="npu")).tolist()) == (NPU, [2, 2])


def test_free_memory_falls_once_the_device_is_used(capsys):
    torch.npu.set_device("npu:0")
    before, _ = torch.npu.mem_get_info()
    torch.zeros(1, device="npu")
    assert torch.npu.mem_get_info()[0] < before
    assert "Nothing runs on an NPU" in capsys.readouterr().err


def test_only_upstreams_profile_run_may_read_past_its_rows():
    def read_in(module, function):
        names = {"__name__": module}
        exec(f"def {function}(rows, index): return rows[index]", names)
        return names[function](torch.ones(2, 3, device=NPU), np.array([1, 3]))

    runner = "vllm_ascend.worker.model_runner_v1"
    inside, outside = read_in(runner, "profile_run").cpu()
    assert inside.tolist() == [1, 1, 1]
    assert outside.isnan().all()
    for caller in ((runner, "execute_model"), ("vllm_ascend_patches.patches.any", "profile_run")):
        with pytest.raises(IndexError):
            read_in(*caller)
