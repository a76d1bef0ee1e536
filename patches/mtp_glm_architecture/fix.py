"""Upstream: the MTP drafter looks its model up in a table of its own, which lacks GLM-4.5.
Right: vLLM has an MTP model for GLM-4.5, which the drafter can run as it runs DeepSeek's.
Fix: answer the lookup with that model. Older releases must first be told where its weights are.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps

_WITH_GLM = Switch()


@wraps("vllm_ascend.spec_decode.mtp_proposer:_load_model", releases=">=0.12")
def find_glm(original: Function, architecture: str) -> Any:
    if architecture != "Glm4MoeForCausalLM":
        return original(architecture)
    from vllm.model_executor.models.glm4_moe_mtp import Glm4MoeMTP

    return Glm4MoeMTP


@before("vllm.config:SpeculativeConfig.__post_init__", releases="<0.11")
def draft_from_the_checkpoint(speculation: Any) -> None:
    target = speculation.target_model_config
    is_glm = target and target.hf_text_config.model_type == "glm4_moe"
    if is_glm and speculation.method == "deepseek_mtp" and speculation.model is None:
        speculation.model = target.model


@wraps("vllm.engine.arg_utils:EngineArgs.create_speculative_config", releases="==0.11.0")
def name_the_checkpoint(original: Function, arguments: Any, **call: Any) -> Any:
    """vllm-ascend replaces the method above with one that has forgotten GLM-4.5."""
    settings, target = arguments.speculative_config, call["target_model_config"]
    is_glm = settings and target.hf_text_config.model_type == "glm4_moe"
    if is_glm and (settings.get("method") or "mtp").endswith("mtp") and not settings.get("model"):
        arguments.speculative_config = {**settings, "model": target.model}
    return original(arguments, **call)


@after("runner.load_model", releases="==0.10.0")
def route_the_tokens_of_all_ranks(runner: Any) -> None:
    """In graph mode routing drops the tokens past this number, also in the eager MTP layer."""
    if model := getattr(runner.drafter, "model", None):
        for layer in model.modules():
            if hasattr(layer, "local_num_experts"):
                layer.quant_method.max_num_batched_tokens = runner.max_num_tokens * runner.dp_size


@before("runner.load_model", releases="==0.11.0")
def notice_glm(runner: Any) -> None:
    if runner.speculative_config and runner.model_config.hf_config.model_type == "glm4_moe":
        _WITH_GLM.turn_on()


@wraps("runner._make_attention_mask", releases="==0.11.0", when=_WITH_GLM)
def mask_drafts(original: Function, runner: Any, *, attn_state: Any, **lengths: Any) -> Any:
    """Upstream's fix of ngram-draft-mask leaves MTP out, which it has only with MLA."""
    states = type(attn_state)
    like = states.ChunkedPrefill if attn_state is states.SpecDecoding else attn_state
    return original(runner, attn_state=like, **lengths)
