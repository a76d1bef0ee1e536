"""The configurations of the tiny models."""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.launch.shaped import VOCABULARY

# Sixteen heads and sixteen experts, so that one checkpoint serves every layout up to 16 ranks.
COMMON: dict[str, Any] = {
    "vocab_size": VOCABULARY,
    "hidden_size": 64,
    "intermediate_size": 96,
    "moe_intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 16,
    "num_key_value_heads": 4,
    "max_position_embeddings": 8192,
    "tie_word_embeddings": False,
    "bos_token_id": 0,
    "eos_token_id": 0,
    "pad_token_id": None,
}
_DEEPSEEK_STYLE: dict[str, Any] = {
    "n_routed_experts": 16,
    "n_shared_experts": 1,
    "num_experts_per_tok": 4,
    "first_k_dense_replace": 0,
    "moe_layer_freq": 1,
    "n_group": 1,
    "topk_group": 1,
    "norm_topk_prob": True,
    "routed_scaling_factor": 1.0,
}
# The MLA operators take only the real head sizes.
_MLA: dict[str, Any] = {
    "num_key_value_heads": 16,
    "q_lora_rank": None,
    "kv_lora_rank": 512,
    "qk_rope_head_dim": 64,
    "qk_nope_head_dim": 128,
    "v_head_dim": 128,
    # vllm-ascend's MLA needs YaRN's tables. A factor of 1 leaves the positions as they are.
    "rope_scaling": {"type": "yarn", "factor": 1.0, "original_max_position_embeddings": 8192},
}
_QWEN: dict[str, Any] = {"num_experts": 16, "num_experts_per_tok": 4, "sliding_window": None}

_MIXTRAL: dict[str, Any] = {"num_local_experts": 16, "num_experts_per_tok": 4}
_GRANITE: dict[str, Any] = {**_MIXTRAL, "attention_multiplier": 0.5}
_OLMO: dict[str, Any] = {"num_experts": 16, "num_experts_per_tok": 4, "num_key_value_heads": 16}

# By transformers' `model_type`.
MODELS: dict[str, dict[str, Any]] = {
    "gpt2": {"max_position_embeddings": 512},
    # Three layers in four have a sliding window.
    "cohere2": {"num_hidden_layers": 4, "logit_scale": 0.125, "tie_word_embeddings": True},
    "qwen3": {"head_dim": 16, "sliding_window": None},
    "qwen2_moe": {**_QWEN, "shared_expert_intermediate_size": 96},
    "qwen3_moe": {**_QWEN, "head_dim": 16, "norm_topk_prob": True},
    "glm4_moe": {**_DEEPSEEK_STYLE, "head_dim": 16, "routed_scaling_factor": 2.5},
    "dots1": {
        **_DEEPSEEK_STYLE,
        "sliding_window": None,
        "scoring_func": "sigmoid",
        "topk_method": "noaux_tc",
    },
    "ernie4_5_moe": {
        "moe_num_experts": 16,
        "moe_k": 4,
        "moe_num_shared_experts": 1,
        "moe_layer_start_index": 0,
        "head_dim": 16,
    },
    "mixtral": {**_MIXTRAL, "head_dim": 16},
    "deepseek_v2": {
        **_DEEPSEEK_STYLE,
        **_MLA,
        "norm_topk_prob": False,
        "topk_method": "greedy",
        "scoring_func": "softmax",
    },
    "deepseek_v3": {
        **_DEEPSEEK_STYLE,
        **_MLA,
        "q_lora_rank": 96,
        "topk_method": "noaux_tc",
        "scoring_func": "sigmoid",
    },
    "dbrx": {
        "attn_config": {"kv_n_heads": 4, "clip_qkv": 8.0, "rope_theta": 10000.0},
        "ffn_config": {"ffn_hidden_size": 96, "moe_num_experts": 16, "moe_top_k": 4},
    },
    "flex_olmo": _OLMO,
    "gpt_oss": {
        **_MIXTRAL,
        "head_dim": 16,
        "rope_scaling": {
            "rope_type": "yarn",
            "factor": 32.0,
            "beta_fast": 32.0,
            "beta_slow": 1.0,
            "truncate": False,
            "original_max_position_embeddings": 4096,
        },
    },
    "granitemoe": _GRANITE,
    "granitemoeshared": {**_GRANITE, "shared_intermediate_size": 96},
    "granitemoehybrid": {
        **_GRANITE,
        "shared_intermediate_size": 96,
        "layer_types": ["mamba", "attention"],
        "mamba_n_heads": 16,
        "mamba_d_state": 16,
        "mamba_n_groups": 1,
    },
    "hunyuan_v1_moe": {
        "num_experts": 16,
        "moe_topk": 4,
        "head_dim": 16,
        "moe_intermediate_size": 96,
        "num_shared_expert": 1,
        "use_mixed_mlp_moe": True,
        "use_qk_norm": True,
        "use_cla": False,
    },
    "jamba": {
        "num_experts": 16,
        "num_experts_per_tok": 4,
        "attn_layer_period": 2,
        "attn_layer_offset": 1,
        "use_mamba_kernels": False,
    },
    "llama4_text": {
        "num_local_experts": 16,
        "num_experts_per_tok": 1,
        "head_dim": 16,
        "intermediate_size_mlp": 96,
        "no_rope_layers": [1, 0],
    },
    "longcat_flash": {
        **_MLA,
        "num_layers": 2,
        "num_hidden_layers": 4,
        "q_lora_rank": 96,
        "ffn_hidden_size": 96,
        "expert_ffn_hidden_size": 48,
        "n_routed_experts": 16,
        "zero_expert_num": 8,
        "zero_expert_type": "identity",
        "moe_topk": 4,
        "routed_scaling_factor": 2.5,
        "mla_scale_q_lora": True,
        "mla_scale_kv_lora": True,
        "attention_method": "MLA",
    },
    "minimax": {**_MIXTRAL, "head_dim": 16},
    "olmoe": _OLMO,
    "phimoe": {
        "num_local_experts": 16,
        "num_experts_per_tok": 2,
        "attention_bias": True,
        "lm_head_bias": True,
    },
    "qwen3_next": {
        **_QWEN,
        "head_dim": 16,
        "shared_expert_intermediate_size": 96,
        "layer_types": ["full_attention"] * 2,  # its linear attention is written in Triton
        "linear_key_head_dim": 16,
        "linear_value_head_dim": 16,
    },
}

# Where published checkpoints, and so vLLM, name the architecture otherwise than transformers does.
ARCHITECTURES = {"phimoe": "PhiMoEForCausalLM"}
# These norms multiply by one plus their weight.
NORMS_ADD_ONE = ("qwen3_next",)
# vLLM gives these models a reasoning parser, which looks these up in the tokenizer.
WORDS_OF_THE_PARSER = {"gpt_oss": ["<|end|>"]}
