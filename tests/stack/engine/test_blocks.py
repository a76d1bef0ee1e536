"""vLLM's MoE blocks inside real workers, also those that transformers has no model for.

The reference is the same block under all-gather, whose sum is vLLM's own and needs no patch.
"""

import pkgutil

import pytest
import torch
from transformers import PretrainedConfig

from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run
from vllm_ascend_patches.plan.installation import nearest_release
from vllm_ascend_patches.plan.matrix import in_range

pytestmark = pytest.mark.releases(">=0.10.2")

MODELS = "vllm.model_executor.models"
BY_RELEASES = {
    "==0.10.2": [
        f"{MODELS}.bailing_moe:BailingMoE",
        f"{MODELS}.dots1:Dots1MoE",
        f"{MODELS}.ernie45_moe:Ernie4_5_MoeMoE",
        f"{MODELS}.glm4_moe:Glm4MoE",
        f"{MODELS}.hunyuan_v1:HunYuanSparseMoeBlock",
        f"{MODELS}.qwen2_moe:Qwen2MoeSparseMoeBlock",
        f"{MODELS}.step3_text:FusedMoEBlock",
    ],
    "==0.11.0": [
        f"{MODELS}.bailing_moe:BailingMoE",
        f"{MODELS}.dots1:Dots1MoE",
        f"{MODELS}.hunyuan_v1:HunYuanSparseMoeBlock",
        f"{MODELS}.step3_text:FusedMoEBlock",
    ],
    ">=0.12": [
        f"{MODELS}.dots1:Dots1MoE",
        f"{MODELS}.hunyuan_v1:HunYuanSparseMoeBlock",
        f"{MODELS}.kimi_linear:KimiMoE",
        f"{MODELS}.minimax_m2:MiniMaxM2MoE",
        f"{MODELS}.step3_text:FusedMoEBlock",
    ],
}
RELEASE = nearest_release().name
BLOCKS = [name for key, names in BY_RELEASES.items() if in_range(RELEASE, key) for name in names]
# Every family's names for the same settings.
SETTINGS = {
    "num_experts n_routed_experts moe_num_experts num_local_experts": 16,
    "num_experts_per_tok num_experts_per_token moe_k moe_topk moe_top_k": 4,
    "n_shared_experts num_shared_experts moe_num_shared_experts num_shared_expert": 1,
    "intermediate_size moe_intermediate_size shared_expert_intermediate_size": 48,
    "n_group topk_group num_expert_group": 1,
    "norm_topk_prob norm_expert_weight moe_renormalize use_grouped_topk": True,
    "use_mixed_mlp_moe use_routing_bias": True,
    "use_bias": False,
    "scoring_func moe_router_activation_func": "sigmoid",
    "hidden_size": 64,
    "hidden_act": "silu",
    "topk_method": "noaux_tc",
    "routed_scaling_factor": 1.0,
}
CONFIG = PretrainedConfig(**{n: value for names, value in SETTINGS.items() for n in names.split()})


def build(name, worker):
    from vllm.config import set_current_vllm_config

    prefix = f"model.layers.{100 + BLOCKS.index(name)}.mlp"
    sizes = {"intermediate_size": 48} if "Bailing" in name else {}
    with set_current_vllm_config(worker.vllm_config), torch.device("npu"):
        block = pkgutil.resolve_name(name)(config=CONFIG, prefix=prefix, **sizes)
    generator = torch.Generator().manual_seed(0)
    for parameter in block.parameters():
        parameter.data.copy_(torch.randn(parameter.shape, generator=generator) / 8)
    block.experts.quant_method.process_weights_after_loading(block.experts)
    return block


def call(block, exchange, worker):
    from vllm_ascend import ascend_forward_context as context

    mask = torch.zeros(6, dtype=torch.bool, device="npu")
    if in_range(RELEASE, ">=0.13"):  # the context chooses by itself
        context.select_moe_comm_method = lambda *_: context.MoECommType[exchange.upper()]
        choice = {}
    elif hasattr(context, "MoECommType"):
        choice = {"moe_comm_type": context.MoECommType[exchange.upper()]}
        if in_range(RELEASE, "<0.12"):
            choice["reserved_mc2_mask"] = mask
    else:
        choice = {"moe_comm_method": exchange, "reserved_mc2_mask": mask}
    tokens = torch.randn(6, 64, generator=torch.Generator().manual_seed(1)).to("npu")
    with context.set_ascend_forward_context(None, worker.vllm_config, num_tokens=6, **choice):
        return block(tokens)


def trace(block, worker):
    """The graph that dynamo makes of the block in an all-gather step."""
    kept = []

    def keep(graph, arguments):
        kept.extend([graph, arguments])
        return graph

    torch.compiler.reset()
    call(torch.compile(block, backend=keep, fullgraph=True), "allgather", worker)
    graph, arguments = kept
    return lambda tokens: graph(
        *(tokens if each.shape == tokens.shape else each for each in arguments)
    )[0]


@torch.no_grad()
def errors(worker):
    """By block: how far the other exchanges are from all-gather, eagerly and compiled once."""
    if vars(worker).setdefault("errors", {}):
        return worker.errors
    for name in BLOCKS:
        block = build(name, worker)
        expected = call(block, "allgather", worker)
        results = [call(block, exchange, worker) for exchange in ("mc2", "alltoall")]
        # As in vLLM, the one trace then serves every step, with no guard checked.
        results.append(call(trace(block, worker), "mc2", worker))
        worker.errors[name] = [float((result - expected).abs().max()) for result in results]
    return worker.errors


@pytest.fixture(scope="module")
def measured():
    experiment = tiny(
        "mixtral",
        soc="a3",
        tp=2,
        expert_parallel=True,
        requests=[[Request(1, 1)]],
        probe=f"{__name__}:errors",
    )
    outcomes = {selection: run(experiment, selection) for selection in ("none", "default")}
    for outcome in outcomes.values():
        assert outcome.verdict == "right", outcome.log
    return {name: [worker["probe"] for worker in each.workers] for name, each in outcomes.items()}


def test_every_exchange_gives_the_same_sum(measured):
    assert BLOCKS
    for stock, patched in zip(measured["none"], measured["default"]):
        for block in BLOCKS:
            assert min(stock[block]) > 0.01, block
            assert max(patched[block]) < 1e-5, block


@torch.no_grad()
def errors_of_the_models_own_block(worker):
    block = worker.model_runner.model.model.layers[0].mlp
    expected = call(block, "allgather", worker)
    results = [call(each, "mc2", worker) for each in (block, trace(block, worker))]
    return [float((result - expected).abs().max()) for result in results]


@pytest.mark.slow
@pytest.mark.releases("==0.10.2")  # later, upstream makes that choice inside a custom op
def test_a_trace_does_not_freeze_the_choice_where_there_is_no_shared_expert():
    probe = f"{__name__}:errors_of_the_models_own_block"
    experiment = tiny(
        "ernie4_5_moe",
        soc="a3",
        tp=2,
        expert_parallel=True,
        config={"moe_num_shared_experts": 0},
        probe=probe,
    )
    eager, traced = run(experiment, "none").workers[0]["probe"]
    assert eager < 1e-5
    assert traced > 0.01
    assert max(run(experiment, "default").workers[0]["probe"]) < 1e-5
