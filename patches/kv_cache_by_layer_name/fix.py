"""The prefix names the layer for the runner. Weights are found by another name."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm.attention.layer:Attention.__init__")
def name_as_expected(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    prefix = kwargs.get("prefix")
    if prefix and "self_attn" not in prefix and kwargs.get("attn_type", "decoder") == "decoder":
        kwargs["prefix"] = f"{prefix}.self_attn"
    original(layer, *args, **kwargs)
