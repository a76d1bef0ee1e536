"""Confines a launch to this machine and to a folder of ours, and says what that takes away."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.launch import gaps
from vllm_ascend_patches.launch.differences import Differences
from vllm_ascend_patches.launch.model import NGRAM, Launch

EXPERT_MAP = "map.json"
_A_PLACE = r".*[-_](path|dir|file|root|url|ip|host|addr|address|port|endpoint|ifname)"
# Why a flag is left out, by the first pattern that fits. These change no answer.
_HARMLESS = {
    "all ranks start here, behind one front end": (
        r"data-parallel-(size-local|start-rank|rank|(hybrid|external)-lb)|headless|nnodes"
        r"|node-rank|api-server-count"
    ),
    "the model has a tokenizer of its own": (
        r"tokenizer.*|chat-template|reasoning-parser|enable-reasoning|tool-call-parser"
        r"|enable-auto-tool-choice|return-tokens-as-token-ids|generation-config"
    ),
    "the weights are seeded": r"(code-)?revision|hf-token|load-format|model-loader-extra-config",
    "the emulated device has little memory": (
        r"gpu-memory-utilization|kv-cache-memory-bytes|swap-space"
    ),
    "the rehearsal asks for log-probabilities": r"max-logprobs|logprobs-mode",
    "it uses loopback and a temporary folder": (
        rf"host|port|uds|api-key|ssl-.*|enable-ssl-refresh|collect-detailed-traces|{_A_PLACE}"
    ),
}
# These name the operator's own code, files or services.
_UNCHECKED = re.compile(
    r"middleware|.*-plugin|tool-server|kv-events-config|lora-modules|default-mm-loras"
    r"|prompt-adapters|worker-(extension-)?cls|logits-processors|profiler-config"
)
_SETTINGS = re.compile(rf"{_A_PLACE}|dump_config|enable_cpu_binding")
_VARIABLES = re.compile(
    rf"(?=VLLM_|HCCL_|GLOO_|TP_|MASTER_|TORCH|PROMETHEUS_|OTEL_|ASCEND_(?!HOME|OPP|AICPU)){_A_PLACE}"
    r"|VLLM_DP_\w+|VLLM_API_KEY|VLLM_USE_MODELSCOPE|VLLM_PP_LAYER_PARTITION|VLLM_USAGE_STATS_SERVER"
    r"|VLLM_(NO_USAGE_STATS|WORKER_MULTIPROC_METHOD|CONFIGURE_LOGGING|LOGGING_LEVEL)|TORCH_TRACE"
    r"|ASCEND_RT_VISIBLE_DEVICES|OMP_NUM_THREADS|OMP_PROC_BIND|HF_HUB_OFFLINE|DO_NOT_TRACK|TMPDIR"
    r"|HF_MODULES_CACHE|MSMONITOR_USE_DAEMON|\w+_PROXY|PHYSICAL_DEVICES"
    r"|DISAGGREGATED_PREFILL_RANK_TABLE_PATH|MOONCAKE_CONFIG_PATH|TORCHAIR_CACHE_HOME",
    re.I,
)
# Of a script's own variables, these would change which programs and libraries run.
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "HOME")


def is_confined(variable: str) -> bool:
    return bool(_VARIABLES.fullmatch(variable))


def confine(launch: Launch, ambient: Mapping[str, str], differences: Differences) -> Launch:
    """Of the variables, the result has only those that `ambient` does not give already."""
    options: dict[str, Any] = {"data-parallel-size": launch.dp}  # VLLM_DP_SIZE may have given it
    left_out: dict[str, list[str]] = {}
    for flag, value in launch.options.items():
        reason = next((why for why, flags in _HARMLESS.items() if re.fullmatch(flags, flag)), None)
        if _UNCHECKED.fullmatch(flag):
            differences.unchecked.append(f"--{flag}, as it names your own code, files or services")
        elif reason:
            left_out.setdefault(reason, []).append(f"--{flag}")
        elif isinstance(value, dict):
            options[flag] = _settings(value, flag, differences)
        elif flag == "served-model-name":
            options[flag] = [gaps.shown(str(name)) for name in _as_list(value)]
        elif flag not in options:
            options[flag] = launch.option(flag)
    differences.changed += [f"without {' '.join(flags)}: {why}" for why, flags in left_out.items()]

    own = {name: text for name, text in launch.variables.items() if ambient.get(name) != text}
    lost = [
        name
        for name, text in launch.variables.items()
        if is_confined(name) or (name in own and (name in _SEARCH_PATHS or gaps.has_gap(text)))
    ]
    if told := sorted(name for name in lost if name in own or name.startswith(("VLLM_", "HCCL_"))):
        differences.changed.append(f"without the variables {' '.join(told)}")
    differences.changed.append("workers are forked, not spawned")
    variables = {name: text for name, text in own.items() if name not in lost}
    return replace(launch, options=options, variables=variables)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _settings(settings: Mapping[str, Any], flag: str, differences: Differences) -> dict[str, Any]:
    kept: dict[str, Any] = {}
    for key, value in settings.items():
        if value and key in ("expert_map_path", "expert_map_record_path"):
            kept[key] = EXPERT_MAP if key == "expert_map_path" else "recorded.json"
            differences.changed.append(f"{key} -> a temporary file")
        elif (flag, key) == ("speculative-config", "model") and value not in NGRAM:
            differences.changed.append(f"without model in --{flag}: the small model drafts")
        elif key == "kv_connector_module_path":  # limits.py lets only vllm-ascend's own through
            kept[key] = value
        elif value and _SETTINGS.fullmatch(str(key)):
            differences.changed.append(f"without {key} in --{flag}")
        else:
            kept[key] = _settings(value, flag, differences) if isinstance(value, dict) else value
    return kept
