"""The settings of published models, and their descriptions as ModelSlim writes them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from vllm_ascend_patches.lab.experiment import Experiment
from vllm_ascend_patches.launch.differences import Differences
from vllm_ascend_patches.launch.shaped import Shaped
from vllm_ascend_patches.launch.shrink_model import shrink_model
from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC

_USUAL = {"hidden_act": "silu", "tie_word_embeddings": False, "torch_dtype": "bfloat16"}
CONFIGS: dict[str, dict[str, Any]] = {
    model: {"model_type": model, **_USUAL, **config}
    for model, config in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()).items()
}
DEEPSEEK, GLM, QWEN = CONFIGS["deepseek_v3"], CONFIGS["glm4_moe"], CONFIGS["qwen3_moe"]


def description(
    config: Mapping[str, Any], float_layers: Collection[int] = (), *, float_mtp: bool = False
) -> dict[str, str]:
    """Static attention behind norms with a bias, and dynamic MLPs. Only two experts are listed."""
    is_mla = "kv_lora_rank" in config
    attention = ["q_proj", "k_proj", "v_proj", "o_proj"]
    if is_mla:
        queries = ["q_a_proj", "q_b_proj"] if config["q_lora_rank"] else ["q_proj"]
        attention = [*queries, "kv_a_proj_with_mqa", "o_proj"]
    kinds = {"model_quant_type": STATIC, "model.embed_tokens.weight": FLOAT}
    for number in range(config["num_hidden_layers"] + config.get("num_nextn_predict_layers", 0)):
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
        if float_mtp and number == config["num_hidden_layers"]:  # as in some published checkpoints
            layer = dict.fromkeys(layer, FLOAT)
        kinds.update({f"model.layers.{number}.{name}": kind for name, kind in layer.items()})
    return kinds


def as_published(
    experiment: Experiment,
    config: Mapping[str, Any],
    *,
    w8a8: bool = False,
    float_mtp: bool = False,
) -> Experiment:
    """The experiment on that model, shrunk for its layout as a rehearsal would. Call it last."""
    options = {**experiment.launch.options, **({"quantization": "ascend"} if w8a8 else {})}
    if "auto_map" in config:
        options["trust-remote-code"] = True
    kinds = description(config, float_mtp=float_mtp) if w8a8 else {}
    full_size = Shaped(config, kinds)
    real = replace(experiment.launch, options=options, checkpoint=full_size)
    widest = max(replace(experiment, launch=real).launches, key=lambda each: each.tp)
    small = replace(real, checkpoint=shrink_model(widest, widest, Differences()))
    return replace(experiment, launch=small)
