"""A launch inside the trigger of each patch that acts in a step."""

from __future__ import annotations

from typing import Any, NamedTuple

from vllm_ascend_patches.lab.eplb import rebalancing, shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import Experiment, Request, tiny
from vllm_ascend_patches.lab.sweep.modes import in_mode

_PLUGIN = "vllm_ascend_patches.patches.shared_moe_registration.reproducer_model:register"
# A vLLM release, and a row as in lab/sweep/modes.yaml.
_MODES = """
    0.12.0  deepseek_v3  1 1 1  -   a2  eager  float16   mtp
    0.12.0  deepseek_v3  1 1 2  EP  a3  graph  w8a8      mtp full-decode
    0.12.0  deepseek_v3  2 1 1  EP  a3  graph  w8a8      mtp 2-drafts full-decode
    0.12.0  deepseek_v3  2 1 1  EP  a3  graph  w8a8      mtp full-decode fused-mc2
    0.12.0  qwen3_moe    1 1 2  EP  a3  graph  w8a8      flashcomm1 full-decode async
    0.12.0  deepseek_v3  2 1 1  EP  a2  eager  bfloat16  finegrained-lmhead
    0.10.2  deepseek_v3  2 1 1  EP  a2  eager  bfloat16  mtp
"""


class Scenario(NamedTuple):
    release: str
    experiment: Experiment
    upstream: str | None = None  # the first stack with upstream's own fix
    scales: bool = False


def _over_dp(model: str, ranks: int = 2, **settings: Any) -> Experiment:
    requests = [[Request(8, 3)]] * ranks
    return tiny(model, dtype="float16", requests=requests, quick=True, **settings)


def _alone(model: str, **settings: Any) -> Experiment:
    return _over_dp(model, 1, **settings)


def _over_tp(model: str, ranks: int = 2, soc: str = "a3", **settings: Any) -> Experiment:
    return _alone(model, soc=soc, tp=ranks, expert_parallel=True, **settings)


def _between_moves(experiment: Experiment) -> Experiment:
    return rebalancing(experiment, num_iterations_eplb_update=100)


def find_scenario(name: str, ranks: int) -> Scenario:
    return {**scenarios(ranks), **in_modes()}[name]


def in_modes() -> dict[str, Scenario]:
    """All ranks get the same request: without an idle rank, more unpatched launches answer."""
    found = {}
    for release, *row in map(str.split, _MODES.strip().splitlines()):
        experiment = in_mode(" ".join(row))
        requests = [[Request(8, 20, story=0)]] * experiment.launch.dp
        found[" ".join([release, *row])] = Scenario(release, experiment.but(requests=requests))
    return found


def scenarios(ranks: int = 2) -> dict[str, Scenario]:
    """By the patch's id. Only those that scale follow `ranks`."""
    scaled = {"routed_scaling_factor": 2.5}
    groups = {"n_group": 4, "topk_group": 2}
    four_experts = {"num_experts": 4, "num_experts_per_tok": 2}
    w8a8 = _over_tp("qwen3_moe", w8a8=True)
    replicas = shuffled_map(2, redundant=4)
    return {
        "deepseek-fp16-scale": Scenario("0.10.2", _alone("deepseek_v3", config=scaled), "0.12.0"),
        "dots1-shared-expert-scale": Scenario("0.12.0", _alone("dots1", config=scaled)),
        "dp-eager-metadata-sync": Scenario(
            "0.10.1.1", _over_dp("qwen3_moe", ranks), "0.10.2", scales=True
        ),
        "dp-idle-rank-step": Scenario("0.9.2", _over_dp("deepseek_v3"), "0.10.0"),
        "dp-token-exchange": Scenario(
            "0.9.2", _over_dp("qwen2_moe", ranks, expert_parallel=True), "0.10.1.1", scales=True
        ),
        "dp-tp1-result-unset": Scenario(
            "0.9.2", _over_dp("deepseek_v3", expert_parallel=True), "0.10.0"
        ),
        "eplb-all-gather-placement": Scenario("0.12.0", with_map(w8a8.but(soc="a2"), replicas)),
        "eplb-expert-mlp-fallback": Scenario("0.12.0", _between_moves(w8a8.but(extension=False))),
        "eplb-fused-all-to-all": Scenario(
            "0.12.0", with_map(w8a8.but(config={"quantize": "w8a8_dynamic"}), replicas)
        ),
        # It stands for the other patches of the planner and the updator, which this launch meets.
        "eplb-planner-failure": Scenario("0.12.0", _between_moves(w8a8)),
        "eplb-static-map-ignored": Scenario(
            "0.10.2", with_map(w8a8.but(tp=16), shuffled_map(16)), "0.12.0"
        ),
        "eplb-unquantized": Scenario("0.12.0", _between_moves(_over_tp("qwen3_moe"))),
        "expert-routing-rule": Scenario(
            "0.10.2", _over_tp("glm4_moe", soc="a2", config=groups), "0.12.0"
        ),
        "mc2-on-one-rank": Scenario("0.12.0", _over_tp("mixtral", 1)),
        "model-routing-function": Scenario("0.10.2", _over_tp("llama4_text")),
        "no-shared-expert": Scenario(
            "0.10.2", _alone("deepseek_v3", config={"n_shared_experts": 0})
        ),
        "phimoe-head-bias": Scenario("0.12.0", _alone("phimoe")),
        "pipeline-absent-residual": Scenario("0.10.2", _alone("granitemoe", pp=2), "0.12.0"),
        "pipeline-empty-step": Scenario("0.10.2", _alone("mixtral", pp=2), "0.12.0"),
        "pipeline-graph-stale-input": Scenario(
            "0.9.2", _alone("mixtral", pp=2, eager=False), "0.10.0"
        ),
        "quantized-generic-layer": Scenario(
            "0.10.2", _over_tp("glm4_moe", soc="a2", w8a8=True), "0.12.0"
        ),
        "routed-output-summed-twice": Scenario("0.12.0", _over_tp("dots1")),
        "routing-bias-rounded": Scenario(
            "0.12.0", _alone("deepseek_v3", config={"bias_offset": 32}).but(dtype="bfloat16")
        ),
        "shared-expert-tp-sum": Scenario(
            "0.10.2", _over_tp("qwen2_moe", ranks), "0.12.0", scales=True
        ),
        "shared-moe-registration": Scenario(
            "0.10.2", _over_tp("glm4_moe", plugin=_PLUGIN), "0.12.0"
        ),
        # It acts on all-to-all, which later releases take only for a prefill.
        "w8a8-one-expert-a-rank": Scenario(
            "0.10.2",
            w8a8.but(tp=4, config=four_experts, requests=[[Request(40, 1)]]),
            "0.12.0",
        ),
    }
