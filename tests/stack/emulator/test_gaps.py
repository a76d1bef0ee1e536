"""Whatever the emulator lacks ends as not-emulated, and nothing else does."""

import contextlib
import importlib
import traceback

import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator.meter import Event
from vllm_ascend_patches.lab.judge import explain_failure
from vllm_ascend_patches.plan.installation import is_release

X = torch.ones(2, 4)
NAMESPACE = "_C_ascend" if is_release(">=0.18") else "_C"


def in_the_extension(namespace, caller):
    importlib.import_module("vllm_ascend.vllm_ascend_C")
    eval(f"torch.ops.{namespace}.unheard_of", {"torch": torch, "__name__": caller})


def traced_without_shapes():
    torch._dynamo.reset()
    sample = torch.compile(lambda x: torch_npu.npu_top_k_top_p(x, x[:, 0], None), fullgraph=True)
    sample(X)


ANNOUNCED = {
    "a function": lambda: torch.npu.memory_snapshot(None),
    "a method": lambda: torch.npu.Event().reset(),
    "a graph's method": lambda: torch.npu.NPUGraph().update(),
    "an argument": lambda: torch.npu.graph(torch.npu.NPUGraph(), auto_dispatch_capture=True),
    "a submodule's name": lambda: torch_npu._C._npu_setOption,
    "TorchAir": lambda: importlib.import_module("torchair").get_npu_backend(),
    "TorchAir's names": lambda: importlib.import_module("torchair").dynamo_export,
    "the runtime": lambda: importlib.import_module("acl.rt").memcpy(),
    "an operator": lambda: torch_npu.npu_fast_gelu(X),
    "an operator by its namespace": lambda: torch.ops.npu.npu_fast_gelu(X),
    "an operator of the extension": lambda: in_the_extension(NAMESPACE, "vllm_ascend.lora"),
    "a call without a rule": lambda: torch_npu.npu_swiglu(X, dim=7),
    "an operator's shapes": traced_without_shapes,
}
RAISED_BY_OTHERS = {
    "a submodule": lambda: importlib.import_module("torch_npu.contrib"),
    "torch's own stream": lambda: torch.Stream("npu"),
    "a dtype on the CPU": lambda: X.to(torch.float8_e5m2).cumsum(0),
}
if is_release("<0.13"):  # later stacks have Triton's interpreter
    RAISED_BY_OTHERS["Triton"] = lambda: importlib.import_module("triton")
UPSTREAMS = {
    "a shape": lambda: X.npu() + X.npu().T,
    "an index": lambda: X.npu()[torch.tensor([5])],
    "a broken rule": lambda: torch_npu.npu_rms_norm(X, X[0, :1]),
    "a schema": lambda: torch_npu.npu_rms_norm(X),
    "a missing tensor": lambda: torch_npu.npu_rms_norm(X, None),
    "a CUDA kernel": lambda: in_the_extension("_C", "vllm.model_executor"),
    "after a look": lambda: hasattr(torch.npu, "unheard_of") or {}["key"],
}


@pytest.fixture
def verdict_of(capsys):
    def judge(call, trace=()):
        try:
            call()
        except Exception:
            log = capsys.readouterr().err + traceback.format_exc()
            return explain_failure(log, {0: trace}, has_started=True)[0]
        return "right"

    return judge


@pytest.mark.parametrize("name", [*ANNOUNCED, *RAISED_BY_OTHERS])
def test_a_gap_is_not_emulated(verdict_of, name):
    assert verdict_of({**ANNOUNCED, **RAISED_BY_OTHERS}[name]) == "not-emulated"


@pytest.mark.parametrize("call", ANNOUNCED.values(), ids=ANNOUNCED)
def test_so_is_what_follows_from_a_swallowed_gap(verdict_of, call):
    def swallow_and_fail():
        with contextlib.suppress(Exception):
            call()
        raise AssertionError

    assert verdict_of(swallow_and_fail) == "not-emulated"


def test_ranks_that_wait_for_one_with_a_gap_do_not_hang(verdict_of):
    deadlock = [Event("error", "CollectiveDeadlock", message="Ranks wait for each other")]
    assert verdict_of(ANNOUNCED["a method"], deadlock) == "not-emulated"
    assert verdict_of(UPSTREAMS["a shape"], deadlock) == "hang"


@pytest.mark.parametrize("call", UPSTREAMS.values(), ids=UPSTREAMS)
def test_upstreams_own_fault_is_a_crash(verdict_of, call):
    assert verdict_of(call) == "crash"


def test_torchs_own_event_works():
    event = torch.Event()
    event.record()
    event.synchronize()
    assert event.query()
