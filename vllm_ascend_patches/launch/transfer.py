"""Prefill and decode on separate servers: which side a launch is, and what the other looks like."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.plan.matrix import in_range

FLAG = "kv-transfer-config"
MOONCAKE, LAYERWISE = "MooncakeConnectorV1", "MooncakeLayerwiseConnector"
DATADIST = "LLMDataDistCMgrConnector"
_SIDES = {"kv_producer": "prefill", "kv_consumer": "decode"}
_MODULES = "vllm_ascend.distributed."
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
    is_vllms_own = launch.release and in_range(launch.release, ">=0.13")
    if named == ("MooncakeConnector", f"{_MODULES}mooncake_connector") and not is_vllms_own:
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


def size_problem(launch: Launch) -> str | None:
    """Why upstream does not start with the sizes that the launch declares."""
    name, own = connector(launch), side(launch)
    if not own or not is_between_two_servers(launch):
        return None
    prefill, decode = (declared_sizes(launch, each) for each in _SIDES.values())
    if in_range(launch.release, ">=0.12") and (wrong := misdeclared(launch)):
        return f"it declares {wrong} for its own side, which is not its size"
    if name == MOONCAKE or (name == LAYERWISE and in_range(launch.release, "<0.18")):
        if not all({"dp_size", "tp_size"} <= set(each) for each in (prefill, decode)):
            return f"{name} needs the dp_size and the tp_size of both sides"
        if prefill["tp_size"] < decode["tp_size"]:
            return f"{name} takes no larger tp_size for decode than for prefill"
    if name == MOONCAKE and in_range(launch.release, ">=0.12") and decode.get("pp_size", 1) > 1:
        return f"{name} takes no pipeline on the decode side"
    is_uneven = prefill.get("tp_size", 1) % decode.get("tp_size", 1)
    if is_uneven and in_range(launch.release, ">=0.11") and not launch.setting("kv_lora_rank"):
        return "without MLA, the tp_size of decode must divide that of prefill"
    return None


def misdeclared(launch: Launch) -> str:
    declared, own = declared_sizes(launch, str(side(launch))), own_sizes(launch)
    sizes = [name for name in ("dp_size", "tp_size") if declared.get(name, own[name]) != own[name]]
    return " and ".join(f"{name} {declared[name]}" for name in sizes)


def other_side(launch: Launch) -> Launch:
    """A plain, eager server that fits the launch. Sizes that it does not declare are its own."""
    role, name = next(each for each in _SIDES.items() if each[1] != side(launch))
    sizes = {**own_sizes(launch), "pp_size": 1, **declared_sizes(launch, name)}
    options = {flag: launch.options[flag] for flag in _SHARED_FLAGS if flag in launch.options}
    options.update({_SIZE_FLAGS[key]: size for key, size in sizes.items()})
    transfer = {key: value for key, value in launch.settings(FLAG).items() if key != "engine_id"}
    options.update({FLAG: {**transfer, "kv_role": role}, "enforce-eager": True, "max-num-seqs": 16})
    return replace(launch, options=options, variables={}, misspelt=(), warnings=())
