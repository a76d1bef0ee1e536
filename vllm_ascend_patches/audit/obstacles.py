"""Reasons why upstream cannot start a launch at all."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from vllm_ascend_patches.formats import what_loads
from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.checkpoint import DESCRIPTION, Unknown
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.offers import Offers
from vllm_ascend_patches.plan.matrix import in_range


class Obstacle(NamedTuple):
    id: str
    summary: str
    because: str
    remedy: str


def obstacles(launch: Launch, offers: Mapping[str, Offers]) -> Iterator[Obstacle]:
    """`offers` has each release of the matrix."""
    for find in (_model, _format, _heads, _length, _eplb_variables, _transfer_sizes):
        with contextlib.suppress(Unknown):  # the audit lists what it needs
            yield from find(launch, offers)


def _model(launch: Launch, offers: Mapping[str, Offers]) -> Iterator[Obstacle]:
    """A model that no release has may come from a plugin. That one is only unchecked."""
    named = set(launch.architectures)

    def has_it(offer: Offers) -> bool:
        known = offer.architectures
        return bool(named & set(known)) if named else launch.model in known.values()

    releases = [name for name, offer in offers.items() if has_it(offer)]
    is_known = (
        offers[launch.release].architectures and launch.option("model-impl") != "transformers"
    )
    if is_known and releases and launch.release not in releases and launch.experts > 1:
        model = ", ".join(sorted(named)) or launch.model
        yield Obstacle(
            "model-not-in-release",
            f"The server cannot start: this release has no {model}.",
            f"model type {launch.model}",
            f"Serve it from vllm-ascend {' or '.join(releases)}.",
        )


def _format(launch: Launch, offers: Mapping[str, Offers]) -> Iterator[Obstacle]:
    method, loads = launch.quantization, offers[launch.release].quantizations
    if weights := launch.unloadable_weights(loads):
        yield Obstacle(
            "format-not-in-release",
            f"The server cannot start: this release cannot load {weights}.",
            f"{method} weights",
            what_loads(loads),
        )
    if not method and launch.weights.kinds - {"FLOAT"}:
        yield Obstacle(
            "quantization-not-named",
            "The server cannot start: it takes the quantized weights for float ones.",
            f"a {DESCRIPTION}, and no --quantization",
            "Add --quantization ascend.",
        )


def _heads(launch: Launch, offers: Mapping[str, Offers]) -> Iterator[Obstacle]:
    heads, kv_heads = launch.heads, launch.kv_heads

    def fits(tp: int) -> bool:
        return not heads % tp and not max(kv_heads, tp) % min(kv_heads, tp)

    if heads and not fits(launch.tp):
        sizes = ", ".join(str(tp) for tp in range(1, min(heads, 64) + 1) if fits(tp))
        yield Obstacle(
            "heads-not-divisible",
            f"The server cannot start: {heads} attention heads and {kv_heads} KV heads cannot be "
            f"divided among {launch.tp} ranks.",
            f"tensor parallel size {launch.tp}",
            f"Use a tensor parallel size of {sizes}.",
        )


def _length(launch: Launch, offers: Mapping[str, Offers]) -> Iterator[Obstacle]:
    if launch.is_longer_than_the_model:
        yield Obstacle(
            "context-too-long",
            f"The server cannot start: the model has at most {launch.most_positions} positions.",
            f"--max-model-len {launch.max_model_len}",
            "Lower --max-model-len, or give the model a rope_scaling.",
        )


def _eplb_variables(launch: Launch, offers: Mapping[str, Offers]) -> Iterator[Obstacle]:
    off = [name for name, is_on in launch.eplb_variables.items() if is_on is False]
    if off and in_range(launch.release, ">=0.12"):
        yield Obstacle(
            "eplb-variable-missing",
            "The server cannot start: a variable switches this kind of EPLB off.",
            f"EPLB with {' and '.join(off)} switched off",
            f"Run `export {' '.join(f'{name}=true' for name in off)}` before the server starts.",
        )


def _transfer_sizes(launch: Launch, offers: Mapping[str, Offers]) -> Iterator[Obstacle]:
    if problem := transfer.size_problem(launch):
        yield Obstacle(
            "kv-transfer-sizes",
            f"The server cannot start: {problem}.",
            f"--{transfer.FLAG}",
            'In kv_connector_extra_config, give "prefill" and "decode" each the dp_size and the '
            "tp_size that those nodes run with. Let decode's tp_size divide prefill's.",
        )
