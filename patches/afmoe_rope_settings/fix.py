"""Upstream: AFMoE's attention reads `config["rope_parameters"]`, but a configuration has no items.
Right: it reads the attribute of that name.
Fix: let it read the configuration's attributes in both ways.
"""

from typing import Any

import wrapt

from vllm_ascend_patches.runtime.hooks import Function, wraps


class _WithItems(wrapt.ObjectProxy):  # type: ignore[type-arg]
    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


@wraps("vllm.model_executor.models.afmoe:AfmoeAttention.__init__")
def allow_items(original: Function, attention: Any, config: Any, **arguments: Any) -> None:
    original(attention, _WithItems(config), **arguments)
