"""The layer that a model gets when it builds vLLM's SharedFusedMoE."""

from typing import Any

import torch
from vllm.model_executor.layers.shared_fused_moe import SharedFusedMoE
from vllm_ascend.ops import common_fused_moe as ascend

from vllm_ascend_patches.errors import UnsupportedLaunchError


def _ignores_disable_tp(module: Any) -> bool:
    group = getattr(module, "comm_group", None)  # only Ascend's linear layers have one
    return group is not None and group.world_size > 1 and module.disable_tp


# Python calls __init__ on what __new__ returns only if it derives from the class asked for.
class AscendSharedFusedMoE(SharedFusedMoE, ascend.AscendSharedFusedMoE):  # type: ignore[misc]
    """Returns (shared, routed): partial sums on each TP rank, unless reduce_results is set."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        ascend.AscendSharedFusedMoE.__init__(self, *args, **kwargs)
        if self.is_sequence_parallel and any(
            map(_ignores_disable_tp, self._shared_experts.modules())
        ):
            raise UnsupportedLaunchError(
                "A sequence-parallel MoE layer needs a whole shared expert on each rank, but this "
                "vllm-ascend splits linear layers despite disable_tp. Start without sequence "
                "parallelism; for vLLM's DeepSeek block, unset VLLM_ALL2ALL_BACKEND."
            )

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
