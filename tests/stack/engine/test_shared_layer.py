"""Out-of-tree models that build vLLM's SharedFusedMoE."""

import pytest

from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.runner import run

pytestmark = [pytest.mark.needs("shared-moe-registration"), pytest.mark.slow]

FOLDER = "vllm_ascend_patches.patches.shared_moe_registration"
OURS = [f"{FOLDER}.layer.AscendSharedFusedMoE"]
MODEL = tiny(
    "glm4_moe", soc="a3", tp=2, expert_parallel=True, plugin=f"{FOLDER}.reproducer_model:register"
)


def register_glm_with_vllms_deepseek_block():
    """That block takes the class by a name that vllm-ascend swaps, and passes every argument."""
    from vllm import ModelRegistry
    from vllm.model_executor.models import deepseek_v2, glm4_moe

    class Model(glm4_moe.Glm4MoeForCausalLM):
        def __init__(self, *, vllm_config, prefix=""):
            super().__init__(vllm_config=vllm_config, prefix=prefix)
            for number, layer in enumerate(self.model.layers):
                name = f"model.layers.{number}.deepseek"
                layer.mlp = deepseek_v2.DeepseekV2MoE(
                    self.config, vllm_config.parallel_config, prefix=name
                )

    ModelRegistry.register_model("Glm4MoeForCausalLM", Model)


def returns_a_pair_at_each_level(worker):
    import torch
    from vllm_ascend.ascend_forward_context import set_ascend_forward_context

    layer = worker.model_runner.model.model.layers[0].mlp.experts
    tokens, logits = torch.randn(4, 64).to("npu"), torch.randn(4, 16).to("npu")
    with set_ascend_forward_context(
        None, worker.vllm_config, num_tokens=4, moe_comm_method="allgather"
    ):
        pairs = [
            layer(tokens.clone(), logits),
            layer.forward_impl(tokens.clone(), logits),
            torch.ops.vllm.moe_forward_shared(tokens.clone(), logits, layer.layer_name),
        ]
    shared, routed = pairs[0]
    alike = all(torch.equal(s, shared) and torch.equal(r, routed) for s, r in pairs)
    return alike and not torch.equal(shared, routed)


@pytest.mark.parametrize(
    ("changes", "arguments"),
    [
        ({"workers": "spawn", "probe": None}, {}),
        ({"eager": False}, {"use_overlapped": False}),
        ({"soc": "a2"}, {}),
        ({"soc": "a2"}, {"reduce_results": True, "use_overlapped": False}),
        ({}, {"reduce_results": True}),
    ],
    ids=str,
)
def test_the_shared_output_is_summed_once(changes, arguments):
    experiment = MODEL.but(
        config={"layer_arguments": arguments},
        probe=f"{__name__}:returns_a_pair_at_each_level",
    )
    experiment = experiment.but(**changes)
    outcome = run(experiment, "default")
    assert outcome.verdict == "right", outcome.log
    for worker in outcome.workers:
        assert worker["layers"] == OURS
        assert worker["probe"] or not experiment.probe


DEEPSEEK_BLOCK = MODEL.but(
    plugin=f"{__name__}:register_glm_with_vllms_deepseek_block",
    config={"topk_method": "noaux_tc", "scoring_func": "sigmoid"},
)
SEQUENCE_PARALLEL = DEEPSEEK_BLOCK.but(variables={"VLLM_ALL2ALL_BACKEND": "deepep_low_latency"})


def test_vllms_deepseek_block():
    assert "is_sequence_parallel" in run(DEEPSEEK_BLOCK, "none").detail
    outcome = run(DEEPSEEK_BLOCK, "default")
    assert outcome.verdict == "right", outcome.log
    assert outcome.workers[0]["layers"] == OURS


def test_sequence_parallelism_is_refused_where_the_shared_expert_is_split():
    assert "despite disable_tp" in run(SEQUENCE_PARALLEL, "default").detail


def register_it_with_whole_shared_experts():
    """vllm-ascend swaps linear layers by their class's name, so subclasses stay vLLM's."""
    from vllm.model_executor.models import deepseek_v2

    for name in ("MergedColumnParallelLinear", "RowParallelLinear"):
        setattr(deepseek_v2, name, type(f"Own{name}", (getattr(deepseek_v2, name),), {}))
    register_glm_with_vllms_deepseek_block()


@pytest.mark.parametrize("soc", ["a2", "a3"])
def test_sequence_parallelism(soc):
    plugin = f"{__name__}:register_it_with_whole_shared_experts"
    outcome = run(SEQUENCE_PARALLEL.but(soc=soc, plugin=plugin), "default")
    assert outcome.verdict == "right", outcome.log
