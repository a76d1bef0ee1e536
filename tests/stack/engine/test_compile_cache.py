"""Our fixes run in a compiled model, and a graph of one plan is never found under another."""

import contextlib
import shutil
from types import SimpleNamespace

import pytest

from vllm_ascend_patches.lab import runner
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.plan.installation import is_release

# Its fault lies in code that torch traces.
SCALED = tiny(
    "deepseek_v3" if is_release(">=0.23") else "dots1",
    dtype="float16",
    config={"routed_scaling_factor": 2.5},
    quick=True,
)


def cache_key(worker):
    """What vLLM hashes of the variables. The selection's own text is left out."""
    from vllm import envs

    return {k: str(v) for k, v in envs.compile_factors().items() if "PATCHES_" in k}


@pytest.mark.any_release
@pytest.mark.releases(">=0.12")
def test_the_plan_is_in_vllms_key():
    probe = f"{__name__}:cache_key"
    experiment = tiny("qwen3", dtype="float16", requests=[[Request(3, 1)]], probe=probe, quick=True)
    none, one, default = (
        run(experiment, selection).workers[0]["probe"]
        for selection in ("none", "allowed-tokens-leak", "default")
    )
    assert not none
    assert one and default and one != default  # noqa: PT018


@pytest.mark.any_release
@pytest.mark.releases(">=0.18")
def test_each_plan_finds_its_own_cache_again(tmp_path, monkeypatch):
    @contextlib.contextmanager
    def same_folder(prefix):
        """The model's path is in vLLM's key too."""
        (tmp_path / "run").mkdir()
        yield str(tmp_path / "run")
        shutil.rmtree(tmp_path / "run")

    monkeypatch.setattr(runner, "tempfile", SimpleNamespace(TemporaryDirectory=same_folder))
    compiled = SCALED.but(eager=False, variables={"VLLM_CACHE_ROOT": str(tmp_path / "cache")})
    loads = is_release(">=0.23")  # 0.18.0 traces at each start
    saved = "torch_aot_compile/*/rank_0_0/model" if loads else "*/rank_0_0"
    seen = []
    for selection in ("none", "default", "default", "none"):
        outcome = run(compiled, selection)
        graphs = list(tmp_path.glob(f"cache/torch_compile_cache/{saved}"))
        seen.append((outcome.verdict, len(graphs), "Directly load AOT" in outcome.log))
    assert seen == [
        ("wrong-output", 1, False),
        ("right", 2, False),
        ("right", 2, loads),
        ("wrong-output", 2, loads),
    ]


@pytest.mark.any_release
@pytest.mark.releases(">=0.18")
def test_the_same_fix_runs_in_eager_mode():
    assert [run(SCALED, each).verdict for each in ("none", "default")] == ["wrong-output", "right"]


@pytest.mark.any_release
@pytest.mark.releases(">=0.18")
@pytest.mark.parametrize("graphs", ["", "full-decode"])
def test_upstreams_fusions_fire_beside_the_patches(graphs):
    outcome = run(in_mode(f"qwen3_moe 1 1 1 - a2 graph w8a8 {graphs}"), "default")
    assert outcome.verdict == "right", outcome.detail
    operators = {event.name for event in outcome.events[0]}
    assert {"npu_add_rms_norm_quant", "split_qkv_rmsnorm_rope_kernel"} <= operators
