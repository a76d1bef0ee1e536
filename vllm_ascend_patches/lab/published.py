"""The settings of published models, and their descriptions as ModelSlim writes them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.lab.experiment import Experiment
from vllm_ascend_patches.launch.differences import Differences
from vllm_ascend_patches.launch.shaped import Shaped
from vllm_ascend_patches.launch.shrink_model import shrink_model
from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC

_USUAL: dict[str, Any] = {
    "hidden_act": "silu",
    "rms_norm_eps": 1e-6,
    "tie_word_embeddings": False,
    "torch_dtype": "bfloat16",
    "num_experts_per_tok": 8,
    "norm_topk_prob": True,
}
GLM = {
    **_USUAL,
    "architectures": ["Glm4MoeForCausalLM"],
    "model_type": "glm4_moe",
    "attention_bias": True,
    "first_k_dense_replace": 3,
    "head_dim": 128,
    "hidden_size": 5120,
    "intermediate_size": 12288,
    "max_position_embeddings": 131072,
    "moe_intermediate_size": 1536,
    "n_group": 1,
    "n_routed_experts": 160,
    "n_shared_experts": 1,
    "num_attention_heads": 96,
    "num_hidden_layers": 92,
    "num_key_value_heads": 8,
    "num_nextn_predict_layers": 1,
    "partial_rotary_factor": 0.5,
    "rms_norm_eps": 1e-5,
    "rope_theta": 1000000,
    "routed_scaling_factor": 2.5,
    "topk_group": 1,
    "use_qk_norm": True,
    "vocab_size": 151552,
    "eos_token_id": [151329, 151336, 151338],
    "pad_token_id": 151329,
}
QWEN = {  # Qwen3-30B-A3B
    **_USUAL,
    "architectures": ["Qwen3MoeForCausalLM"],
    "model_type": "qwen3_moe",
    "decoder_sparse_step": 1,
    "head_dim": 128,
    "hidden_size": 2048,
    "intermediate_size": 6144,
    "max_position_embeddings": 40960,
    "max_window_layers": 48,
    "mlp_only_layers": [],
    "moe_intermediate_size": 768,
    "num_attention_heads": 32,
    "num_experts": 128,
    "num_hidden_layers": 48,
    "num_key_value_heads": 4,
    "rope_theta": 1000000.0,
    "sliding_window": None,
    "use_sliding_window": False,
    "vocab_size": 151936,
}
DEEPSEEK = {  # V3, less the quantization_config of its FP8 weights
    **_USUAL,
    "architectures": ["DeepseekV3ForCausalLM"],
    "auto_map": {"AutoConfig": "configuration_deepseek.DeepseekV3Config"},
    "model_type": "deepseek_v3",
    "first_k_dense_replace": 3,
    "hidden_size": 7168,
    "intermediate_size": 18432,
    "kv_lora_rank": 512,
    "max_position_embeddings": 163840,
    "moe_intermediate_size": 2048,
    "moe_layer_freq": 1,
    "n_group": 8,
    "n_routed_experts": 256,
    "n_shared_experts": 1,
    "num_attention_heads": 128,
    "num_hidden_layers": 61,
    "num_key_value_heads": 128,
    "num_nextn_predict_layers": 1,
    "q_lora_rank": 1536,
    "qk_nope_head_dim": 128,
    "qk_rope_head_dim": 64,
    "rope_scaling": {
        "type": "yarn",
        "factor": 40,
        "beta_fast": 32,
        "beta_slow": 1,
        "mscale": 1.0,
        "mscale_all_dim": 1.0,
        "original_max_position_embeddings": 4096,
    },
    "rope_theta": 10000,
    "routed_scaling_factor": 2.5,
    "scoring_func": "sigmoid",
    "topk_group": 4,
    "topk_method": "noaux_tc",
    "v_head_dim": 128,
    "vocab_size": 129280,
}


def description(config: Mapping[str, Any], float_layers: Collection[int] = ()) -> dict[str, str]:
    """Static attention behind norms with a bias, and dynamic MLPs. Only two experts are listed."""
    is_mla = "kv_lora_rank" in config
    attention = ["q_proj", "k_proj", "v_proj", "o_proj"]
    if is_mla:
        queries = ["q_a_proj", "q_b_proj"] if config["q_lora_rank"] else ["q_proj"]
        attention = [*queries, "kv_a_proj_with_mqa", "o_proj"]
    kinds = {"model_quant_type": STATIC, "model.embed_tokens.weight": FLOAT}
    for number in range(config["num_hidden_layers"]):
        layer = {"input_layernorm.bias": FLOAT, "post_attention_layernorm.bias": FLOAT}
        layer.update({f"self_attn.{name}.weight": STATIC for name in attention})
        if number < config.get("first_k_dense_replace", 0):
            blocks = ["mlp"]
        else:
            blocks = ["mlp.experts.0", "mlp.experts.1"]
            blocks += ["mlp.shared_experts"] * bool(config.get("n_shared_experts"))
        for block in blocks:
            for matrix in ("gate_proj", "up_proj", "down_proj"):
                kind = FLOAT if number in float_layers else DYNAMIC
                layer[f"{block}.{matrix}.weight"] = kind
        kinds.update({f"model.layers.{number}.{name}": kind for name, kind in layer.items()})
    return kinds


def as_published(
    experiment: Experiment, config: Mapping[str, Any], *, w8a8: bool = False
) -> Experiment:
    """The experiment on that model, shrunk for its layout as a rehearsal would. Call it last."""
    options = {**experiment.launch.options, **({"quantization": "ascend"} if w8a8 else {})}
    if "auto_map" in config:
        options["trust-remote-code"] = True
    full_size = Shaped(config, description(config) if w8a8 else {})
    real = replace(experiment.launch, options=options, checkpoint=full_size)
    small = replace(real, checkpoint=shrink_model(real, real, Differences()))
    return replace(experiment, launch=small)
