"""Writes a small seeded checkpoint from any config.json that the reference can build."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from vllm_ascend_patches.lab import drafters, modelslim, reference, routers
from vllm_ascend_patches.lab.seeding import seed_weights, write_tokenizer
from vllm_ascend_patches.lab.traffic.vocabulary import END
from vllm_ascend_patches.launch.checkpoint import DESCRIPTION
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shaped import VOCABULARY, Shaped
from vllm_ascend_patches.launch.weights import DYNAMIC, STATIC

_WEIGHTS = "model.safetensors"
_FINAL_NORM = re.compile(r"\w+\.\w*(norm|ln_f)\w*\.weight")
# W8A8 rounds each input, and the float reference does not. At full size that alone would come close
# to the tolerance, so quantized blocks add less to the residual stream.
_SHARE_OF_THE_OUTPUT = {STATIC: 1 / 3, DYNAMIC: 1 / 2}
# Stands in for the model's own configuration class, which only stores its arguments.
_CONFIG_CLASS = """from math import inf

from transformers import PretrainedConfig

class Config(PretrainedConfig):
    model_type = {model_type!r}

    def __init__(self, **settings):
        settings = {{**{defaults!r}, **settings}}
        if "max_position_embeddings" in settings:  # transformers 5 reads it before it sets it
            self.max_position_embeddings = settings["max_position_embeddings"]
        super().__init__(**settings)
"""


def write_shaped(launch: Launch, folder: Path, twin: Path) -> None:
    """`twin` gets the same values in float32, for the reference."""
    shaped = launch.checkpoint
    assert isinstance(shaped, Shaped)
    dtype = getattr(torch, launch.stored_dtype)
    deeper = {"num_hidden_layers": launch.layers + 1} if launch.runs_mtp_layer else {}
    defaults = reference.create({**shaped.settings, **deeper}, twin)
    weights = {name: each.float() for name, each in load_file(twin / _WEIGHTS).items()}
    if launch.runs_mtp_layer:
        drafters.add_mtp_layer(weights, launch.layers, launch.model)
    seed_weights(weights, launch.model, shaped.bias_offset)
    if launch.speculation:
        drafters.make_foreseeable(weights)
    if "lm_head.weight" not in weights:
        _suit_a_tied_head(weights)
    for name, weight in weights.items():
        if name.endswith(("o_proj.weight", "down_proj.weight", "w2.weight")):
            weight.mul_(_SHARE_OF_THE_OUTPUT.get(modelslim.kind_of(name, shaped.kinds), 1))
    if launch.experts > 1:
        routers.reserve_channels(weights, launch.model)
    if launch.runs_mtp_layer:
        drafters.connect_mtp_layer(weights, launch.layers)
    if launch.experts > 1:
        routers.set_routers(weights, launch, {})
        routers.set_routers(weights, launch, _inputs(routers.ROUTER + "$", weights, twin))
    for name, weight in weights.items():
        if not name.endswith("correction_bias"):
            weight.copy_(weight.to(dtype))

    folder.mkdir()
    stored: dict[str, Tensor] = weights
    if shaped.kinds:
        inputs = _inputs(modelslim.static_modules(shaped.kinds), weights, twin)
        stored, description = modelslim.quantize(weights, shaped.kinds, inputs, dtype)
        (folder / DESCRIPTION).write_text(json.dumps(description))
    _save(weights, twin)
    _save({name: each.clone() for name, each in stored.items() if each.numel()}, folder)
    _write_config(shaped.settings, defaults, folder)
    write_tokenizer(folder, launch.model)


def _suit_a_tied_head(weights: Mapping[str, Tensor]) -> None:
    """The embeddings are far larger than a head's weights, and would favour each token's own."""
    final_norm = next(each for name, each in weights.items() if _FINAL_NORM.fullmatch(name))
    final_norm.div_(len(final_norm) ** 0.5)
    final_norm[::2].neg_()


def _save(weights: dict[str, Tensor], folder: Path) -> None:
    (folder / _WEIGHTS).unlink(missing_ok=True)  # a loaded model may still map it
    save_file(weights, folder / _WEIGHTS, {"format": "pt"})


def _inputs(names: str, weights: dict[str, Tensor], twin: Path) -> dict[str, Tensor]:
    """Over every token, and over short prompts, where attention averages least."""
    tokens = random.Random(0).sample(range(VOCABULARY), VOCABULARY)
    prompts = [tokens, *(tokens[start : start + 4] for start in range(4, 36, 4))]
    _save(weights, twin)
    return reference.ask(reference.inputs, twin, names, prompts)


def _write_config(settings: Mapping[str, Any], defaults: Mapping[str, Any], folder: Path) -> None:
    config = {key: value for key, value in settings.items() if key != "auto_map"}
    config.setdefault("architectures", defaults["architectures"])
    config.setdefault("eos_token_id", END)  # the class's default is an ordinary word here
    if "AutoConfig" in (settings.get("auto_map") or ()):
        config["auto_map"] = {"AutoConfig": "configuration.Config"}
        own = ("model_type", "transformers_version", "rope_parameters", "dtype", "torch_dtype")
        kept = {key: value for key, value in defaults.items() if key not in (*own, *config)}
        code = _CONFIG_CLASS.format(model_type=config["model_type"], defaults=kept)
        (folder / "configuration.py").write_text(code)
    (folder / "config.json").write_text(json.dumps(config, indent=1))
