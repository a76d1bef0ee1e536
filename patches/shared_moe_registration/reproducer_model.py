"""An out-of-tree model: GLM-4.5, with a block that builds vLLM's SharedFusedMoE."""

from typing import Any

import torch
from vllm import ModelRegistry
from vllm.model_executor.layers.shared_fused_moe import SharedFusedMoE
from vllm.model_executor.models.glm4_moe import Glm4MoeForCausalLM


class SharedBlock(torch.nn.Module):
    def __init__(self, glm_block: Any, config: Any, prefix: str) -> None:
        super().__init__()
        self.scale = config.routed_scaling_factor
        self.gate = glm_block.gate
        self.shared_experts = glm_block.shared_experts
        self.experts = SharedFusedMoE(
            shared_experts=self.shared_experts,
            num_experts=config.n_routed_experts,
            top_k=config.num_experts_per_tok,
            hidden_size=config.hidden_size,
            intermediate_size=config.moe_intermediate_size,
            use_grouped_topk=True,
            num_expert_group=config.n_group,
            topk_group=config.topk_group,
            scoring_func="sigmoid",
            e_score_correction_bias=self.gate.e_score_correction_bias,
            prefix=prefix,
            **getattr(config, "layer_arguments", {}),
        )

    def forward(self, hidden_states: torch.Tensor) -> Any:
        shared, routed = self.experts(hidden_states, self.gate(hidden_states.float()))
        output = shared + routed * self.scale
        if self.experts.reduce_results:
            return output
        return self.experts.maybe_all_reduce_tensor_model_parallel(output)


class SharedBlockModel(Glm4MoeForCausalLM):  # type: ignore[misc]
    def __init__(self, *, vllm_config: Any, prefix: str = "") -> None:
        super().__init__(vllm_config=vllm_config, prefix=prefix)
        for number, layer in enumerate(self.model.layers):
            layer.mlp = SharedBlock(layer.mlp, self.config, f"model.layers.{number}.shared_block")


def register() -> None:
    ModelRegistry.register_model("Glm4MoeForCausalLM", SharedBlockModel)
