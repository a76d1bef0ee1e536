"""Every process is patched, or the job stops and says why."""

import json
import pkgutil
import shutil
import time
from importlib import metadata
from pathlib import Path

import pytest

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.plan.installation import find_current, nearest_release

slow = pytest.mark.slow
needs_the_sum = pytest.mark.needs("shared-expert-tp-sum")
REPLACED = f".forward_impl, which model-routing-function overrides, is now held by {__name__}"
SUM = "shared-expert-tp-sum"


def two_nodes(serve, head, other):
    flags = [
        "glm4_moe",
        "--data-parallel-size=2",
        "--data-parallel-size-local=1",
        "--enforce-eager",
    ]
    flags += [
        "--tensor-parallel-size=2",
        "--enable-expert-parallel",
        f"--data-parallel-rpc-port={serve.claim_port()}",
    ]
    common = {"soc": "a3", "VLLM_WORKER_MULTIPROC_METHOD": "fork"}
    return (
        serve(*flags, **common, **head),
        serve(*flags, "--headless", "--data-parallel-start-rank=1", **common, **other),
    )


@slow
@needs_the_sum
def test_two_nodes_patched_alike_answer(serve, image, distributions):
    image.pip("install", distributions[0])
    head, _ = two_nodes(serve, {}, {"image": image})
    assert head.wait_until_up().chat().error <= 1e-4


@slow
@needs_the_sum
@pytest.mark.parametrize("odd", ["selection", "fix", "no package", "no package on the head"])
def test_two_nodes_that_differ_stop_and_name_the_rank(serve, image, distributions, odd):
    image.pip("install", distributions[0])
    node = {"image": image}
    if odd == "selection":
        node["VLLM_ASCEND_PATCHES"] = SUM
    elif odd == "fix":
        with (image.site / "vllm_ascend_patches/patches/shared_expert_tp_sum/fix.py").open(
            "a"
        ) as fix:
            fix.write("VERSION = 2\n")
    else:  # vLLM finds no plugin; the code stays only for its emulator
        shutil.rmtree(next(image.site.glob("vllm_ascend_patches-*.dist-info")))
    nodes = two_nodes(serve, *([node, {}] if "head" in odd else [{}, node]))

    deadline, met = time.monotonic() + 300, False
    while any(each.process.poll() is None for each in nodes):
        if not met and any("not patched alike" in each.log for each in nodes):  # as they meet
            deadline, met = time.monotonic() + 30, True
        assert time.monotonic() < deadline, nodes[0].log + nodes[1].log
        assert not nodes[0].is_up()
        time.sleep(0.2)
    assert nodes[0].process.returncode != 0
    if "head" in odd:
        assert "but ranks 0, 1 have no patches" in nodes[1].log
    else:
        assert f"but ranks 2, 3 have {'no patches' if odd == 'no package' else ''}" in nodes[0].log


def give_rank_one_another_plan():
    """A plugin that stands in for a node with another version of a fix."""
    import os

    from vllm_ascend_patches.runtime import ranks

    publish = ranks.publish
    if os.environ["VLLM_DP_RANK"] == "1":
        ranks.publish = lambda plan: publish("another plan")


def break_the_store():
    from vllm_ascend_patches.runtime import ranks

    ranks._store = None


@pytest.mark.parametrize(
    ("model", "plugin", "verdict", "says"),
    [
        ("qwen3_moe", "give_rank_one_another_plan", "crash", "but rank 1 has another plan"),
        pytest.param(
            "qwen3",
            "give_rank_one_another_plan",
            "right",
            "This model has no experts",
            marks=[slow, needs_the_sum],
        ),
        pytest.param(
            "qwen3_moe", "break_the_store", "right", "Could not check", marks=[slow, needs_the_sum]
        ),
    ],
)
def test_ranks_compare_their_plans(model, plugin, verdict, says):
    experiment = tiny(
        model,
        expert_parallel="moe" in model,
        requests=[[Request(3, 2)]] * 2,
        plugin=f"{__name__}:{plugin}",
    )
    outcome = run(experiment, "default")
    assert outcome.verdict == verdict, outcome.log
    assert says in outcome.log


def _after_us(change):
    import vllm_ascend_patches

    # On old releases, vLLM's layer does not import before vllm-ascend has registered its models.
    for plugin in metadata.distribution("vllm-ascend").entry_points:
        if plugin.attr == "register_model":
            plugin.load()()
    vllm_ascend_patches.apply()
    layer = pkgutil.resolve_name(nearest_release().roles["moe_layer"])
    layer.forward_impl = change(layer.forward_impl)


def replace_our_override():
    _after_us(lambda ours: lambda layer, hidden_states, router_logits: hidden_states)


def wrap_our_override():
    def wrapped(ours):
        def theirs(*args, **kwargs):
            return ours(*args, **kwargs)

        return theirs

    _after_us(wrapped)


@pytest.mark.once
@pytest.mark.parametrize("model", ["mixtral", "llama4_text"], ids=["switched off", "switched on"])
def test_another_plugin_may_wrap_an_override_but_not_replace_it(model):
    experiment = tiny(model, quick=True)
    assert run(experiment.but(plugin=f"{__name__}:wrap_our_override"), "default").verdict == "right"
    stopped = run(experiment.but(plugin=f"{__name__}:replace_our_override"), "default")
    assert not stopped.workers
    assert REPLACED in stopped.detail


def test_a_worker_whose_module_has_moved_keeps_its_read_back():
    module, _, name = nearest_release().roles["worker"].partition(":")
    source = find_current().folders["vllm_ascend"].parent / f"{module.replace('.', '/')}.py"
    moved = tiny(
        "mixtral",
        quick=True,
        files={"moved_worker.py": source.read_bytes()},
        options={"worker-cls": f"moved_worker.{name}"},
    )
    assert run(moved, "default").verdict == "right"
    assert REPLACED in run(moved.but(plugin=f"{__name__}:replace_our_override"), "default").detail


@slow
@pytest.mark.parametrize(
    ("settings", "says"),
    [
        pytest.param(
            {"additional-config": {"torchair_graph_config": {"enabled": True}}},
            "TorchAir graphs of a model without MLA are not covered",
            marks=pytest.mark.releases(">=0.10.1,<0.12"),
        ),
        pytest.param({}, "The V0 engine is not covered", marks=pytest.mark.releases("<0.10")),
    ],
)
def test_uncovered_engines_say_so(settings, says):
    """The emulator runs neither to the end. What counts is the line, before the model loads."""
    variables = {} if settings else {"VLLM_USE_V1": "0"}
    experiment = tiny(
        "qwen3_moe" if settings else "deepseek_v3",
        eager=not settings,
        options={**settings, "compilation-config": 0},
        variables=variables,
    )
    assert run(experiment, "default").log.count(says) == 1


@slow
@needs_the_sum
def test_the_drivers_selection_reaches_ray_workers(image, distributions):
    image.pip("install", distributions[0], "ray==2.48.0")
    # Ray probes outside addresses by default. These namespaces have only loopback, and their
    # processes end with them.
    isolated = [
        "unshare",
        "--map-root-user",
        "--net",
        "--pid",
        "--mount-proc",
        "--fork",
        "--kill-child",
    ]
    emulated = [image.folder / "bin/vllm-ascend-patches", "emulate", "--soc", "a3", "--"]
    shown = image.run(*isolated, *emulated, image.python, Path(__file__).with_name("ray_driver.py"))
    assert json.loads(shown.splitlines()[-1]) == {
        "none": ["wrong-output", [{}, {}]],
        SUM: ["right", [{SUM: "applied"}] * 2],
    }, shown
