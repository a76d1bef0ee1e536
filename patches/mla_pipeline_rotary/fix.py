"""All layers share one rotary embedding, so the stand-in for layer 0 can point to it."""

from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.models.deepseek_v2:CustomDeepseekV2Model.__init__")
def lend_the_tables(original: Function, model: Any, *args: Any, **kwargs: Any) -> None:
    original(model, *args, **kwargs)
    if model.start_layer > 0:
        rotary = model.layers[model.start_layer].self_attn.rotary_emb
        model.layers[0].self_attn = SimpleNamespace(rotary_emb=rotary)
