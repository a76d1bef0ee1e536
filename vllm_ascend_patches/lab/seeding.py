"""Seeded weights, and a tokenizer, for any small model."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from vllm_ascend_patches.lab.models import NORMS_ADD_ONE, WORDS_OF_THE_PARSER
from vllm_ascend_patches.launch.shaped import VOCABULARY

_INPUTS_FIRST = ("gpt_oss", "llama4_text")  # their stacked experts are [in, out]


def seed_weights(weights: Mapping[str, torch.Tensor], model_type: str, bias_offset: float) -> None:
    """`bias_offset` is added to routing biases."""
    generator = torch.Generator().manual_seed(0)
    for name, tensor in sorted(weights.items()):
        tensor.copy_(_weights(name, tensor.shape, model_type, generator))
        if model_type in NORMS_ADD_ONE and "norm" in name and "linear_attn" not in name:
            tensor.sub_(1)
        if name.endswith("correction_bias"):
            tensor.add_(bias_offset)


def _weights(
    name: str, shape: torch.Size, model_type: str, generator: torch.Generator
) -> torch.Tensor:
    noise = torch.randn(shape, generator=generator)
    if "bias" in name:
        return 0.1 * noise
    if "norm" in name and len(shape) == 1:
        return 1 + 0.1 * noise
    if "embed_tokens" in name or ".wte." in name:
        return noise
    # transformers' own scale of 0.02 makes each layer nearly a no-op, which hides faults.
    is_stacked = name.endswith("_proj")
    inputs = shape[1] if is_stacked and model_type in _INPUTS_FIRST else shape[-1]
    return noise / float(inputs**0.5)


def write_tokenizer(folder: Path, model_type: str) -> None:
    """Token `n` is the word `tn`."""
    words = Tokenizer(models.WordLevel({f"t{n}": n for n in range(VOCABULARY)}, unk_token="t0"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.add_special_tokens(WORDS_OF_THE_PARSER.get(model_type, []))
    template = "{% for message in messages %}{{ message.content }} {% endfor %}"
    PreTrainedTokenizerFast(tokenizer_object=words, chat_template=template).save_pretrained(folder)
