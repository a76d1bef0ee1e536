"""Upstream: MLA's metadata builder reads the rotary tables from layer 0.
Right: a later pipeline stage has no layer 0. All layers share the tables, so any layer will do.
Fix: give the builder the tables of the stage's first layer before it looks for them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps

_BUILD = "vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.build"
_IN_A_LATER_STAGE = Switch()


@after("vllm_ascend.models.deepseek_v2:CustomDeepseekV2Model.__init__")
def notice_later_stage(decoder: Any) -> None:
    if decoder.start_layer > 0:
        _IN_A_LATER_STAGE.turn_on()


@before(_BUILD, releases="<0.10.1", when=_IN_A_LATER_STAGE)
def take_tables_from_the_runner(builder: Any) -> None:
    _take_tables(builder, builder.runner.get_model())


@wraps(_BUILD, releases=">=0.10.1", when=_IN_A_LATER_STAGE)
def take_tables_from_the_call(original: Function, builder: Any, *args: Any, **kwargs: Any) -> Any:
    _take_tables(builder, kwargs["model"] if "model" in kwargs else args[-1])
    return original(builder, *args, **kwargs)


def _take_tables(builder: Any, model: Any) -> None:
    if builder.cos_cache is None:
        rotary = model.model.layers[model.model.start_layer].self_attn.rotary_emb
        builder.cos_cache, builder.sin_cache = rotary.cos_cached, rotary.sin_cached
