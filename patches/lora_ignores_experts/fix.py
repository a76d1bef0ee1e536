"""Upstream: an adapter's weights for routed experts pass by the names of other layers, unused.
Right: an adapter is applied as a whole, or rejected.
Fix: reject it as it loads.
"""

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.lora.models:LoRAModelManager._create_merged_loras_inplace")
def reject_experts(original: Function, manager: Any, adapter: Any) -> Any:
    if name := next((name for name in adapter.loras if ".experts." in name), None):
        raise UnsupportedLaunchError(
            f"This release has no LoRA for routed experts, but the adapter has weights for {name}. "
            "Merge it into the checkpoint, or use one that leaves the experts alone."
        )
    return original(manager, adapter)
