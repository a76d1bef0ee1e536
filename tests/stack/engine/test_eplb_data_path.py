"""Tokens reach the slots of their experts on every exchange, and at what cost."""

import ast
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from torch.utils._python_dispatch import TorchDispatchMode

import vllm_ascend_patches
from vllm_ascend_patches.lab.eplb import rebalancing, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import is_release, nearest_release

slow, with_a_planner = pytest.mark.slow, pytest.mark.releases(">=0.11")
# From 0.13 on no MoE layer runs without the extension, and unpatched all-gather takes no replicas.
before_0_13 = pytest.mark.releases(">=0.11,<0.13")
SHIM = Path(vllm_ascend_patches.__file__).with_name("kernels")

# The last request ends alone, and one token often has no expert on a rank.
REQUESTS = [Request(5, 6), Request(11, 6), Request(23, 14)]
A2 = tiny("qwen3_moe", tp=2, expert_parallel=True, w8a8=True, requests=[REQUESTS])
A3 = A2.but(soc="a3")
FUSED = A3.but(config={"quantize": "w8a8_dynamic"}, variables={"VLLM_ASCEND_ENABLE_FUSED_MC2": "1"})
FLOAT = A2.but(w8a8=False, dtype="float32")
EXCHANGES = {"a2": {"all-gather"}, "a3": {"all-to-all", "mc2"}}


def mapped(experiment, redundant):
    return with_map(experiment, shuffled_map(experiment.launch.ranks, redundant))


def run_right(experiment):
    outcome = run(experiment, "default")
    assert outcome.verdict == "right", f"{outcome.detail}\n{outcome.log}"
    print(experiment, outcome.detail)
    return outcome


@slow
@with_a_planner
@pytest.mark.parametrize(
    ("experiment", "redundant"),
    [
        pytest.param(A2.but(extension=False), 0, marks=before_0_13),
        (A2.but(eager=False), 6),
        (A2.but(model="deepseek_v3", requests=[REQUESTS, REQUESTS[:1]]), 8),
        pytest.param(A3.but(extension=False), 0, marks=before_0_13),
        (A3.but(eager=False), 6),
        (FLOAT.but(model="glm4_moe", soc="a3"), 2),
        (FLOAT.but(tp=4), 12),
    ],
    ids=str,
)
def test_a_static_map_does_not_change_the_answer(experiment, redundant):
    outcome = run_right(mapped(experiment, redundant))
    assert outcome.exchanges == EXCHANGES[experiment.launch.soc]
    assert bool(outcome.names("replay")) is not experiment.launch.eager


@slow
@pytest.mark.parametrize(
    "experiment",
    [
        pytest.param(FLOAT, marks=pytest.mark.releases(">=0.10.1,<0.11")),
        pytest.param(
            FLOAT.but(model="deepseek_v3"),
            marks=pytest.mark.releases("<0.10"),
        ),
        pytest.param(
            FLOAT.but(variables={"VLLM_ASCEND_ENABLE_MOE_ALL2ALL_SEQ": "1"}),
            marks=pytest.mark.releases("==0.10.0"),
        ),
        pytest.param(A2, marks=pytest.mark.releases(">=0.10,<0.11")),
    ],
    ids=str,
)
def test_older_releases_follow_a_map_with_replicas(experiment):
    run_right(mapped(experiment, 4))


def watch_layers(worker, watching):
    """From its first call on, each layer's experts run inside `watching(notes)`. Returns those."""
    if not hasattr(worker, "notes"):
        worker.notes = []
        for layer in worker.model_runner.model.modules():
            if hasattr(layer, "log2phy"):
                layer.quant_method.apply = watching(worker.notes)(layer.quant_method.apply)
            elif getattr(layer, "sliding_window", None) and hasattr(layer, "impl"):
                layer.impl.forward = watching(worker.notes)(layer.impl.forward)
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


@pytest.mark.releases("==0.12.0")  # no other release needs all of the shim
def test_every_function_of_the_shim_runs_in_the_engine():
    ran, operators = set(), set()
    # The widths take the two forms of the MLP, and the SoCs bring counts and ends.
    for base, width in (A2, 48), (A3, 64):
        config, probe = {"moe_intermediate_size": width}, f"{__name__}:note_shim_calls"
        experiment = base.but(extension=False, config=config, probe=probe, requests=[REQUESTS[:2]])
        outcome = run_right(rebalancing(experiment, init_redundancy_expert=2))
        ran.update(map(tuple, outcome.workers_after[0]["probe"]))
        operators.update(outcome.names("operator"))
    # The fused router cannot leave sigmoid weights as they are.
    rule = {"norm_topk_prob": False}
    outcome = run_right(tiny("glm4_moe", config=rule, probe=probe, requests=[REQUESTS[:1]]))
    ran.update(map(tuple, outcome.workers_after[0]["probe"]))
    # The context grows beyond the window while it decodes.
    window = {"config": {"sliding_window": 8}, "requests": [[Request(5, 6)]]}
    outcome = run_right(tiny("mixtral", dtype="float16", probe=probe, **window))
    ran.update(map(tuple, outcome.workers_after[0]["probe"]))
    # The reproducers of their patches run these: on an older release, or while the model loads.
    elsewhere = ("quantize", "write_cache", "convert_to_nz")
    modules_elsewhere = ("lora_by_token.py", "window_rows.py")  # by their reproducers, in graphs
    defined = {
        (path.name, node.lineno)
        for path in SHIM.glob("*.py")
        if path.name not in modules_elsewhere
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.FunctionDef) and node.name not in elsewhere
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


def compare_with_stock(experiment, selection="none"):
    """Both outcomes, and how many more operators each call of a layer takes when patched."""
    experiment = experiment.but(probe=f"{__name__}:count_operators")
    if "norm-fusion-float-layer" in Catalog().needed_on(nearest_release().name):
        selection = f"{selection},norm-fusion-float-layer".removeprefix("none,")  # or W8A8 crashes
    stock, patched = run(experiment, selection), run_right(experiment)
    assert stock.answers, stock.log
    for rank in range(experiment.launch.tp):
        for kind in "collective", "host-read":
            assert not Counter(patched.names(kind, rank)) - Counter(stock.names(kind, rank))
    before, after = (each.workers_after[0]["probe"] for each in (stock, patched))
    assert len(before) == len(after) > 0
    return stock, patched, {new - old for old, new in zip(before, after)}


@with_a_planner
@pytest.mark.parametrize(
    "experiment",
    [
        pytest.param(mapped(A2, 4), id="all-gather with replicas", marks=before_0_13),
        pytest.param(mapped(A2, 0), id="all-gather"),
        pytest.param(mapped(A3, 4), id="MC2 and all-to-all with replicas", marks=slow),
        pytest.param(rebalancing(A2, num_iterations_eplb_update=400), id="dynamic", marks=slow),
    ],
)
def test_a_step_that_moves_nothing_costs_three_more_operators_at_most(experiment):
    # That patch adds its operators with or without EPLB. On 0.12, EPLB's dispatch bypasses it.
    baseline = "none" if is_release("==0.12.0") else "unpermute-undefined-row"
    *_, more = compare_with_stock(experiment, baseline)
    print("more operators a layer:", more)
    assert max(more) <= 3


@pytest.mark.parametrize(
    "experiment",
    [
        pytest.param(FUSED, marks=pytest.mark.releases(">=0.12")),
        pytest.param(A2, marks=[slow, pytest.mark.releases(">=0.10.2")]),
        pytest.param(FLOAT, marks=[slow, pytest.mark.releases(">=0.10")]),
    ],
    ids=str,
)
def test_with_eplb_off_the_bits_and_the_operators_are_stocks(experiment):
    triggered_anyway = "unpermute-negative-index,unpermute-undefined-row"  # by all-gather with EP
    baseline = triggered_anyway if experiment.launch.soc == "a2" else "none"
    stock, patched, more = compare_with_stock(experiment, baseline)
    assert patched.answers == stock.answers
    assert patched.names("operator") == stock.names("operator")
    assert more == {0}
    assert ("dispatch_ffn_combine" in patched.names("operator")) == (
        "quantize" in experiment.launch.config
    )
