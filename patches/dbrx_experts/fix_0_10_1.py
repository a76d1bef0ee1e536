"""Puts the registered layer between DBRX's class and vLLM's."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_0_9_2 import load_own_part

__all__ = ["load_own_part"]


@wraps("vllm.model_executor.models.dbrx:DbrxMoE.__init__")
def derive_from_ascend(original: Function, *args: Any, **kwargs: Any) -> None:
    from vllm.model_executor.models.dbrx import DbrxExperts

    DbrxExperts.__bases__ = (DbrxExperts.op_registry_oot["FusedMoE"],)
    original(*args, **kwargs)
