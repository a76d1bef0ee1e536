"""Prefill and decode on separate servers: which side a launch is, and what the other looks like."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.model import Launch

FLAG = "kv-transfer-config"
MOONCAKE, LAYERWISE = "MooncakeConnectorV1", "MooncakeLayerwiseConnector"
DATADIST = "LLMDataDistCMgrConnector"
_SIDES = {"kv_producer": "prefill", "kv_consumer": "decode"}
_EXTRA = "kv_connector_extra_config"
_SIZE_FLAGS = {
    "dp_size": "data-parallel-size",
    "tp_size": "tensor-parallel-size",
    "pp_size": "pipeline-parallel-size",
}
# Both sides must agree on these, or they say which model is served.
_SHARED_FLAGS = (
    *("dtype", "quantization", "block-size", "max-model-len", "speculative-config"),
    *("enable-expert-parallel", "trust-remote-code", "served-model-name", "seed"),
    *("hf-overrides", "rope-scaling", "rope-theta", "enable-prefix-caching"),
)


def side(launch: Launch) -> str | None:
    """It is "prefill", "decode", or None where the launch does both."""
    return _SIDES.get(str(launch.settings(FLAG).get("kv_role")))


def connector(launch: Launch) -> str | None:
    """By the name under which vllm-ascend registers it."""
    settings = launch.settings(FLAG)
    named = settings.get("kv_connector"), settings.get("kv_connector_module_path")
    if named == ("MooncakeConnector", "vllm_ascend.distributed.mooncake_connector"):
        return MOONCAKE
    return str(named[0]) if settings else None


def is_between_two_servers(launch: Launch) -> bool:
    """By one of vllm-ascend's own connectors. Others are stores, or the operator's code."""
    module = launch.settings(FLAG).get("kv_connector_module_path") or "vllm_ascend."
    is_known = connector(launch) in (MOONCAKE, LAYERWISE, DATADIST)
    return bool(side(launch) and is_known and str(module).startswith("vllm_ascend."))


def are_a_pair(first: Launch, second: Launch) -> bool:
    is_opposite = {side(first), side(second)} == {"prefill", "decode"}
    return is_opposite and connector(first) == connector(second)


def own_sizes(launch: Launch) -> dict[str, int]:
    return {"dp_size": launch.dp, "tp_size": launch.tp, "pp_size": launch.pp}


def declared_sizes(launch: Launch, of_side: str) -> dict[str, int]:
    """What the launch tells its connector about a side."""
    declared = launch.settings(FLAG, _EXTRA, of_side)
    sizes = {name: declared[name] for name in _SIZE_FLAGS if name in declared}
    if not all(isinstance(size, int) and size > 0 for size in sizes.values()):
        raise Unknown(f"positive whole numbers for the sizes of {of_side} in --{FLAG}")
    return sizes


def with_declared_sizes(launch: Launch, of_side: str, sizes: Mapping[str, int]) -> Launch:
    extra = launch.settings(FLAG, _EXTRA)
    extra = {**extra, of_side: {**launch.settings(FLAG, _EXTRA, of_side), **sizes}}
    return with_settings(launch, **{_EXTRA: extra})


def with_settings(launch: Launch, **settings: Any) -> Launch:
    return replace(launch, options={**launch.options, FLAG: {**launch.settings(FLAG), **settings}})


def has_unequal_tp(launch: Launch) -> bool:
    sizes = {declared_sizes(launch, each).get("tp_size", launch.tp) for each in _SIDES.values()}
    return len(sizes) > 1


def other_side(launch: Launch) -> Launch:
    """A plain, eager server that fits the launch. Sizes that it does not declare are its own."""
    role, name = next(each for each in _SIDES.items() if each[1] != side(launch))
    sizes = {**own_sizes(launch), "pp_size": 1, **declared_sizes(launch, name)}
    options = {flag: launch.options[flag] for flag in _SHARED_FLAGS if flag in launch.options}
    options.update({_SIZE_FLAGS[key]: size for key, size in sizes.items()})
    transfer = {key: value for key, value in launch.settings(FLAG).items() if key != "engine_id"}
    options.update({FLAG: {**transfer, "kv_role": role}, "enforce-eager": True, "max-num-seqs": 16})
    return replace(launch, options=options, variables={}, misspelt=(), warnings=())
