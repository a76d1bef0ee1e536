"""The layer that a model gets when it builds vLLM's SharedFusedMoE."""

from typing import Any

import torch
from vllm.model_executor.layers.shared_fused_moe import SharedFusedMoE
from vllm_ascend.ops import common_fused_moe as ascend


# Python calls __init__ on a class from the registry only if it derives from the one asked for.
class AscendSharedFusedMoE(SharedFusedMoE, ascend.AscendSharedFusedMoE):  # type: ignore[misc]
    """Returns (shared, routed): partial sums on each TP rank, unless reduce_results is set."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        ascend.AscendSharedFusedMoE.__init__(self, *args, **kwargs)

    @property
    def shared_experts(self) -> Any:
        return self._shared_experts  # nothing overlaps on this release, so both modes take one path

    def forward(self, hidden_states: torch.Tensor, router_logits: torch.Tensor) -> Any:
        return self.forward_native(hidden_states, router_logits)  # through moe_forward_shared

    def forward_impl(self, hidden_states: torch.Tensor, router_logits: torch.Tensor) -> Any:
        shared = self._shared_experts(hidden_states)  # first: the experts overwrite their input
        if self.reduce_results and not self.is_sequence_parallel:
            shared = self.moe_config.tp_group.all_reduce(shared)
        return shared, super().forward_impl(hidden_states, router_logits)
