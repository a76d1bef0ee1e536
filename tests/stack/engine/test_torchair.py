"""Under TorchAir our fixes compile into the graph, and no plan loads another plan's."""

import pytest

from vllm_ascend_patches.lab.experiment import tiny_under_torchair, with_torchair
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.plan.installation import is_release

pytestmark = pytest.mark.releases("<0.12")
UNPATCHED = "none" if is_release(">=0.10") else "torchair-float-factor"  # or it does not start


def test_each_plan_finds_its_own_cached_graph_again(tmp_path):
    scaled = tiny_under_torchair(
        config={"routed_scaling_factor": 2.5}, variables={"TORCHAIR_CACHE_HOME": str(tmp_path)}
    )
    kept = {"use_cached_kv_cache_bytes": True} if is_release(">=0.10.1") else {}
    cached = with_torchair(scaled, graph_batch_sizes=[8], use_cached_graph=True, **kept)
    seen, written = [], {}
    for selection in (UNPATCHED, "default", "default", UNPATCHED):
        verdict = run(cached, selection).verdict
        graphs = {file: file.stat().st_mtime_ns for file in tmp_path.glob("**/graph")}
        seen.append((verdict, len(graphs.items() - written.items())))
        written = graphs
    assert seen == [("wrong-output", 1), ("right", 1), ("right", 0), ("wrong-output", 0)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "row",
    [
        "deepseek_v3 2 1 1 EP a3 graph w8a8-float16 torchair ascend-scheduler long-prompt",
        pytest.param(
            "deepseek_v3 1 1 1 - a2 graph float16 torchair mtp 2-drafts all-experts",
            marks=pytest.mark.releases(">=0.10,<0.12"),
        ),
    ],
)
def test_no_request_makes_a_graph_compile_again(row):
    """The graph is whole, so a graph break would have stopped the start."""
    outcome = run(in_mode(row), "default")
    assert outcome.verdict == "right", outcome.detail
    assert outcome.events
    assert not [name for rank in outcome.events for name in outcome.names("compile", rank)]
