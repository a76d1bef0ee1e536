import socket

import pytest

from vllm_ascend_patches.lab.device.hardware import Devices, lacking
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.privacy import anonymous


def test_without_a_device_verify_says_so(cli):
    result = cli("verify", "--device", "npu")
    assert (result.returncode, "no NPU" in result.stderr) == (2, True)


def test_a_launch_says_what_it_needs():
    devices = Devices(8, "Ascend910B1", "a2")
    assert lacking(tiny("mixtral", tp=16), devices) == "needs 16 devices, and there are 8"
    assert lacking(tiny("mixtral", soc="a3", tp=2, expert_parallel=True), devices) == "needs A3"
    assert lacking(tiny("mixtral", soc="a3", tp=2), devices) is None


@pytest.mark.parametrize(
    "secret", ["10.1.2.3", "fe80::1:2", "tcp://node7:99", "/home/ann/x.py", socket.gethostname()]
)
def test_a_report_names_no_machine(secret):
    shown = anonymous(f"npu::npu_swiglu: error 0.02 at {secret} in rank 1")
    assert secret not in shown
    assert shown.startswith("npu::npu_swiglu: error 0.02 at <")
