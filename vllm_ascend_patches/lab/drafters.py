"""Weights with which speculation both hits and misses: foreseeable tokens, and an MTP layer."""

from __future__ import annotations

from collections.abc import MutableMapping

import torch
from torch import Tensor

from vllm_ascend_patches.lab.mtp_reference import last_norm
from vllm_ascend_patches.lab.routers import CHANNELS

_EMBEDDINGS, _HEAD = "model.embed_tokens.weight", "lm_head.weight"
# Every third token leads into this phrase. What follows any other token depends on the context.
_PHRASE = (9, 18, 27, 41)
_PULL = 0.7  # beside an embedding's own length
_SHARE_OF_THE_STATE = 0.5


def add_mtp_layer(weights: MutableMapping[str, Tensor], layer: int, model_type: str) -> None:
    """What the last of the decoder layers needs to be an MTP layer. It is seeded later."""
    hidden = weights[_EMBEDDINGS].shape[1]
    for norm in ("enorm", "hnorm", last_norm(model_type)):
        weights[f"model.layers.{layer}.{norm}.weight"] = torch.empty(hidden)
    weights[f"model.layers.{layer}.eh_proj.weight"] = torch.empty(hidden, 2 * hidden)


def make_foreseeable(weights: MutableMapping[str, Tensor]) -> None:
    """With random weights alone, hardly a draft would be accepted."""
    if _EMBEDDINGS not in weights or _HEAD not in weights:
        return
    embeddings, head = weights[_EMBEDDINGS], weights[_HEAD]
    following = {token: _PHRASE[token // 3 % 3] for token in range(0, len(head), 3)}
    following.update(zip(_PHRASE, _PHRASE[1:]))
    for token, successor in following.items():
        embeddings[token] += _PULL * embeddings[token].norm() * head[successor]


def connect_mtp_layer(weights: MutableMapping[str, Tensor], layer: int) -> None:
    """It passes the token's embedding on, and the routers see nothing else of its input."""
    prefix = f"model.layers.{layer}."
    of_the_token, of_the_state = weights[f"{prefix}eh_proj.weight"].chunk(2, dim=1)
    of_the_token.copy_(torch.eye(len(of_the_token)))
    of_the_state.mul_(_SHARE_OF_THE_STATE)[:CHANNELS] = 0
    weights[f"{prefix}embed_tokens.weight"] = weights[_EMBEDDINGS].clone()
    weights[f"{prefix}shared_head.head.weight"] = weights[_HEAD].clone()
