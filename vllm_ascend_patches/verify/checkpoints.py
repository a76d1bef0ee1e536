"""Tiny seeded checkpoints, written by transformers."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from vllm_ascend_patches.verify.case import VOCABULARY

# Sixteen heads and sixteen experts, so that one checkpoint serves every layout up to 16 ranks.
_COMMON: dict[str, Any] = {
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

# By transformers' `model_type`.
MODELS: dict[str, dict[str, Any]] = {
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
    "mixtral": {"num_local_experts": 16, "num_experts_per_tok": 4, "head_dim": 16},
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
        "topk_method": "noaux_tc",
        "scoring_func": "sigmoid",
    },
}


def write_checkpoint(model_type: str, folder: Path, zeroed: str = "", **overrides: Any) -> None:
    """Save a float32 model and a tokenizer in which token `n` is the word `tn`.

    Weights with `zeroed` in their name are zero. `overrides` change the model's configuration.
    """
    config = AutoConfig.for_model(model_type, **{**_COMMON, **MODELS[model_type], **overrides})
    model = AutoModelForCausalLM.from_config(config)
    generator = torch.Generator().manual_seed(0)
    for name, tensor in sorted(model.state_dict().items()):
        tensor.copy_(_weights(name, tensor.shape, generator))
        if zeroed and zeroed in name:
            tensor.zero_()
    model.save_pretrained(folder)
    _tokenizer().save_pretrained(folder)


def _weights(name: str, shape: torch.Size, generator: torch.Generator) -> torch.Tensor:
    noise = torch.randn(shape, generator=generator)
    if "bias" in name:
        return 0.1 * noise
    if "norm" in name:
        return 1 + 0.1 * noise
    if "embed_tokens" in name:
        return noise
    # transformers' own scale of 0.02 makes each layer nearly a no-op, which hides faults.
    return noise / float(shape[-1] ** 0.5)


def _tokenizer() -> PreTrainedTokenizerFast:
    words = Tokenizer(models.WordLevel({f"t{n}": n for n in range(VOCABULARY)}, unk_token="t0"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(
        tokenizer_object=words,
        chat_template="{% for message in messages %}{{ message.content }} {% endfor %}",
    )
