"""Tokens reach the slots of their experts on every exchange, and at what cost."""

import ast
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from torch.utils._python_dispatch import TorchDispatchMode

import vllm_ascend_patches
from vllm_ascend_patches.verify.case import Launch, Request
from vllm_ascend_patches.verify.eplb import rebalancing, shuffled_map, with_map
from vllm_ascend_patches.verify.runner import run

slow, latest = pytest.mark.slow, pytest.mark.stacks("0.12.0")
SHIM = Path(vllm_ascend_patches.__file__).with_name("kernels")

# The last request ends alone, and one token often has no expert on a rank.
REQUESTS = [Request(5, 6), Request(11, 6), Request(23, 14)]
A2 = Launch("qwen3_moe", tp=2, expert_parallel=True, w8a8=True, requests=[REQUESTS])
A3 = replace(A2, soc="a3")
FLOAT = replace(A2, w8a8=False, dtype="float32")
EXCHANGES = {"a2": {"all-gather"}, "a3": {"all-to-all", "mc2"}}


def mapped(launch, redundant):
    return with_map(launch, shuffled_map(launch.dp * launch.tp, redundant))


def run_right(launch):
    outcome = run(launch, "default")
    assert outcome.verdict == "right", f"{outcome.detail}\n{outcome.log}"
    print(launch, outcome.detail)
    return outcome


@slow
@latest
@pytest.mark.parametrize(
    ("launch", "redundant"),
    [
        (replace(A2, extension=False), 0),
        (replace(A2, eager=False), 6),
        (replace(A2, model="deepseek_v3", requests=[REQUESTS, REQUESTS[:1]]), 8),
        (replace(A3, extension=False), 0),
        (replace(A3, eager=False), 6),
        (replace(FLOAT, model="glm4_moe", soc="a3"), 2),
        (replace(FLOAT, tp=4), 12),
    ],
    ids=str,
)
def test_a_static_map_does_not_change_the_answer(launch, redundant):
    outcome = run_right(mapped(launch, redundant))
    assert outcome.exchanges == EXCHANGES[launch.soc]
    assert bool(outcome.names("replay")) is not launch.eager


@slow
@pytest.mark.parametrize(
    "launch",
    [
        pytest.param(FLOAT, marks=pytest.mark.stacks("0.10.1.1", "0.10.2")),
        pytest.param(
            replace(FLOAT, model="deepseek_v3", config={"q_lora_rank": 32}),
            marks=pytest.mark.stacks("0.9.2"),
        ),
        pytest.param(
            replace(FLOAT, variables={"VLLM_ASCEND_ENABLE_MOE_ALL2ALL_SEQ": "1"}),
            marks=pytest.mark.stacks("0.10.0"),
        ),
        pytest.param(A2, marks=pytest.mark.stacks("0.10.0", "0.10.2")),
    ],
    ids=str,
)
def test_older_releases_follow_a_map_with_replicas(launch):
    run_right(mapped(launch, 4))


def watch_layers(worker, watching):
    """From its first call on, each layer's experts run inside `watching(notes)`. Returns those."""
    if not hasattr(worker, "notes"):
        worker.notes = []
        for layer in worker.model_runner.model.modules():
            if hasattr(layer, "log2phy"):
                layer.quant_method.apply = watching(worker.notes)(layer.quant_method.apply)
    return worker.notes


def note_shim_calls(worker):
    @contextmanager
    def profiling(notes):
        def note(frame, event, _):
            if event == "call" and frame.f_code.co_filename.startswith(str(SHIM)):
                notes.append((Path(frame.f_code.co_filename).name, frame.f_code.co_firstlineno))

        sys.setprofile(note)
        yield
        sys.setprofile(None)

    return watch_layers(worker, profiling)


@latest
def test_every_function_of_the_shim_runs_in_the_engine():
    ran, operators = set(), set()
    # The widths take the two forms of the MLP, and the SoCs bring counts and ends.
    for base, width in (A2, 48), (A3, 64):
        config, probe = {"moe_intermediate_size": width}, f"{__name__}:note_shim_calls"
        launch = replace(base, extension=False, config=config, probe=probe, requests=[REQUESTS[:2]])
        outcome = run_right(rebalancing(launch, init_redundancy_expert=2))
        ran.update(map(tuple, outcome.workers_after[0]["probe"]))
        operators.update(outcome.names("operator"))
    # The fused router cannot leave sigmoid weights as they are.
    rule = {"norm_topk_prob": False}
    outcome = run_right(Launch("glm4_moe", config=rule, probe=probe, requests=[REQUESTS[:1]]))
    ran.update(map(tuple, outcome.workers_after[0]["probe"]))
    defined = {
        (path.name, node.lineno)
        for path in SHIM.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        # That one runs on 0.10.1, in the reproducer of quantized-generic-layer.
        if isinstance(node, ast.FunctionDef) and node.name != "quantize"
    }
    assert len(defined) > 4
    assert defined <= ran
    assert operators >= {
        "npu_moe_init_routing_v2",
        "npu_moe_token_unpermute",
        "npu_grouped_matmul",
        "npu_dequant_swiglu_quant",
        "npu_swiglu",
        "npu_dynamic_quant",
    }


class Launches(TorchDispatchMode):
    """Counts torch's operators as well as torch_npu's, views included."""

    count = 0

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        self.count += op.namespace in ("aten", "npu", "_C_ascend")
        return op(*args, **(kwargs or {}))


def count_operators(worker):
    @contextmanager
    def counting(notes):
        with Launches() as launches:
            yield
        notes.append(launches.count)

    return watch_layers(worker, counting)


def compare_with_stock(launch):
    """Both outcomes, and how many more operators each call of a layer takes when patched."""
    launch = replace(launch, probe=f"{__name__}:count_operators")
    stock, patched = run(launch, "none"), run_right(launch)
    assert stock.answers, stock.log
    for rank in range(launch.tp):
        for kind in "collective", "host-read":
            assert not Counter(patched.names(kind, rank)) - Counter(stock.names(kind, rank))
    before, after = (each.workers_after[0]["probe"] for each in (stock, patched))
    assert len(before) == len(after) > 0
    return stock, patched, {new - old for old, new in zip(before, after)}


@latest
@pytest.mark.parametrize(
    "launch",
    [
        pytest.param(mapped(A2, 4), id="all-gather with replicas"),
        pytest.param(mapped(A3, 4), id="MC2 and all-to-all with replicas", marks=slow),
        pytest.param(rebalancing(A2, num_iterations_eplb_update=400), id="dynamic", marks=slow),
    ],
)
def test_a_step_that_moves_nothing_costs_three_more_operators_at_most(launch):
    *_, more = compare_with_stock(launch)
    print("more operators a layer:", more)
    assert max(more) <= 3


@pytest.mark.parametrize(
    "launch",
    [
        pytest.param(replace(A3, config={"quantize": "w8a8_dynamic"}), marks=latest),
        pytest.param(A2, marks=[slow, pytest.mark.stacks("0.10.2", "0.12.0")]),
        pytest.param(FLOAT, marks=[slow, pytest.mark.stacks("0.10.0", "0.12.0")]),
    ],
    ids=str,
)
def test_with_eplb_off_the_bits_and_the_operators_are_stocks(launch):
    stock, patched, more = compare_with_stock(launch)
    assert patched.answers == stock.answers
    assert patched.names("operator") == stock.names("operator")
    assert more == {0}
    assert ("dispatch_ffn_combine" in patched.names("operator")) == ("quantize" in launch.config)
