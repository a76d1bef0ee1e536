"""The aspects of a launch, in words. `audit` calls one unchecked until a recorded run has had it.

A flag, setting or switch is an aspect, unless the release never reads it, or it is listed here as
one that cannot change an answer.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Callable

from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.feature import DEEPSEEK
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.launch.ignored import ignored_names
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC
from vllm_ascend_patches.plan.matrix import in_range

_NO_ASPECT = re.compile(
    # Those that the functions below read.
    r"(tensor|pipeline|data)-parallel-size|.*-context-parallel-size|enable-expert-parallel"
    r"|enforce-eager|dtype|quantization|(additional|compilation|speculative|kv-transfer)-config"
    r"|hf-overrides|rope-(scaling|theta)|-O|optimization-level|distributed-executor-backend"
    # Sizes, and where the ranks run.
    r"|max-(model-len|num-seqs|num-batched-tokens|logprobs)|gpu-memory-utilization|swap-space"
    r"|num-gpu-blocks-override|kv-cache-memory-bytes|cuda-?graph-(capture-)?sizes|seed|headless"
    r"|data-parallel-(size-local|start-rank|rank|address|rpc-port|(hybrid|external)-lb)"
    r"|nnodes|node-rank|master-(addr|port)"
    # These act only on a multimodal model, which is an aspect of its own.
    r"|mm-processor-cache-(gb|type)"
    # Where the files come from.
    r"|trust-remote-code|(code-|tokenizer-)?revision|download-dir|hf-token|tokenizer(-mode)?"
    # The HTTP front end, and logs.
    r"|host|port|uds|api-key|api-server-count|served-model-name|root-path|ssl-.*|allow(ed)?-.*"
    r"|.*chat-template.*|response-role|.*tool.*|reasoning-parser.*|.*generation-config|h11-.*"
    r"|(.*-)?log-.*|.*-traces.*|enable-(prompt-tokens-details|request-id-headers)"
    r"|enable-(force-include-usage|server-load-tracking)|disable-fastapi-docs|use-tqdm-on-load"
)
_DEFAULTS = {
    "block-size": "128",
    "kv-cache-dtype": "auto",
    "load-format": "auto",
    "enable-prefix-caching": "True",
    "data-parallel-backend": "mp",
}
_SWITCHES = re.compile(
    r"VLLM_ASCEND_(ENABLE|FLASHCOMM|MLA|BALANCE)\w*|VLLM_ENABLE_FUSED\w*|MOE_ALL2ALL_BUFFER"
    r"|SELECT_GATING\w*|HCCL_OP_EXPANSION_MODE|HCCL_INTRA_PCIE_ENABLE"
)
_SWITCH_NAMES = {
    "VLLM_ASCEND_ENABLE_FLASHCOMM": "FlashComm1",
    "VLLM_ASCEND_ENABLE_FLASHCOMM1": "FlashComm1",
}
_SETTING_NAMES = {
    "ascend_scheduler_config": "the Ascend scheduler",
    "enable_flashcomm1": "FlashComm1",
    "expert_map_path": "an expert map",
    "dynamic_eplb": "dynamic EPLB",
    "expert_map_record_path": "recording an expert map",
    "init_redundancy_expert": "redundant experts",
    "num_redundant_experts": "redundant experts",
}
_FUSED, _NZ = "VLLM_ASCEND_ENABLE_FUSED_MC2", "VLLM_ASCEND_ENABLE_NZ"
# Each number of these stands for other code. With the aspect's name, and the default number.
_NUMBERED = {
    **dict.fromkeys([_FUSED, "enable_fused_mc2"], (_FUSED, 0)),
    **dict.fromkeys([_NZ, "weight_nz_mode"], (_NZ, 1)),
    "eplb_policy_type": ("eplb_policy_type", 1),
}
_DRAFTER_GRAPH = "a full graph of the MTP layer alone"
# No run can vouch for these.
BEYOND_ANY_RUN = {
    **dict.fromkeys(
        ["multistream_overlap_shared_expert", "enable_multistream_mla", "enable_multistream_moe"],
        "the emulator has one stream, so it cannot show a race",
    ),
    _DRAFTER_GRAPH: "the emulator reads its result too early, and so sees wrong drafts",
    "enable_super_kernel": "the emulator fuses no kernels",
}
_TUNING = (
    "torchair_graph_config",
    "refresh",
    "enable_cpu_binding",
    "num_iterations_eplb_update",
    "num_wait_worker_iterations",
    "expert_heat_collection_interval",
    "algorithm_execution_interval",
)
_OF_THE_DRAFTER = ("disable_padded_drafter_batch", "enforce_eager", "disable_by_batch_size")
_OF_TORCHAIR = (
    *("mode", "use_cached_graph", "enable_kv_nz", "enable_super_kernel"),
    *("enable_multistream_mla", "enable_multistream_moe"),
)
_SHAPE = ("256-experts", "limited-groups", "routed-scale", "shared-expert")
_KINDS = {STATIC: "static W8A8", DYNAMIC: "dynamic W8A8"}


def family(launch: Launch) -> str:
    """Models that run the same code of upstream's."""
    return "deepseek" if launch.model in DEEPSEEK else launch.model


def of_model(launch: Launch) -> Iterator[str]:
    yield f"model type {launch.model}"
    if launch.head_size:
        yield f"heads of size {launch.head_size}"
    yield from (FEATURES[name].words for name in _SHAPE if FEATURES[name].is_in(launch))
    config = launch.config
    if launch.window:
        yield "a sliding window"
    if isinstance(rope := config.get("rope_scaling"), dict) and rope.get("factor", 1) != 1:
        yield f"rope scaling ({rope.get('rope_type') or rope.get('type')})"
    if config.get("index_topk"):
        yield "sparse attention"
    if config.get("full_attention_interval") or "linear" in str(config.get("layer_types")):
        yield "linear attention"
    if launch.is_multimodal:
        yield "a multimodal model"


def of_format(launch: Launch) -> Iterator[str]:
    yield launch.dtype
    if launch.quantization not in (None, "ascend"):
        yield f"{launch.quantization} weights"
    weights = launch.weights
    yield from (f"{_KINDS.get(kind, kind)} weights" for kind in sorted(weights.kinds - {FLOAT}))
    if weights.has_norm_bias:
        yield "norm biases"
    if FEATURES["float-mtp"].is_in(launch):
        yield "an MTP layer in float"
    if weights.has_quantized_cache:
        yield "a quantized KV cache"


def of_layout(launch: Launch) -> Iterator[str]:
    sizes = {
        "data parallelism": launch.dp,
        "tensor parallelism": launch.tp,
        "pipeline parallelism": launch.pp,
        "expert parallelism": launch.ep,
        "prefill context parallelism": launch.number("prefill-context-parallel-size"),
        "decode context parallelism": launch.number("decode-context-parallel-size"),
    }
    yield from (name for name, size in sizes.items() if size > 1)
    if launch.ranks >= 16:
        yield "16 or more ranks"
    yield launch.soc.upper()


def of_mode(launch: Launch) -> Iterator[str]:
    if launch.release and FEATURES["v0"].is_in(launch):
        yield "the V0 engine"
    if FEATURES["torchair"].is_in(launch):
        yield "TorchAir graphs"
        settings = launch.settings("additional-config", "torchair_graph_config")
        yield from (key for key, on in settings.items() if on and key in _OF_TORCHAIR)
    elif launch.eager:
        yield "eager mode"
    else:
        yield "full graphs" if FEATURES["full-graph"].is_in(launch) else "piecewise graphs"


def of_features(launch: Launch) -> Iterator[str]:
    if method := launch.speculation:
        yield f"speculative decoding ({'MTP' if method == 'mtp' else method})"
        yield from ["several drafts per step"] * (launch.drafts > 1)
        speculation = launch.settings("speculative-config")
        yield from (key for key in _OF_THE_DRAFTER if speculation.get(key))
        yield from [_DRAFTER_GRAPH] * _has_a_graph_of_the_mtp_layer(launch)
    if connector := transfer.connector(launch):
        side = f", {transfer.side(launch)} side" if transfer.is_between_two_servers(launch) else ""
        yield f"KV transfer ({connector}{side})"
        yield from ["another TP size on the other side"] * transfer.has_unequal_tp(launch)
        yield from ["declared sizes that are not its own"] * bool(transfer.misdeclared(launch))
    if (backend := launch.option("distributed-executor-backend", "mp")) not in ("mp", "uni"):
        yield f"--distributed-executor-backend {backend}"
    ignored = ignored_names(launch)
    for key, value in _settings(launch).items():
        is_on = value.get("enabled", value) if isinstance(value, dict) else value
        if key in _NUMBERED and key not in ignored:
            yield from _numbered(launch, key, value)
        elif is_on and key not in _TUNING and key not in ignored:
            yield _SETTING_NAMES.get(key, key)
    plain = ("level", "mode", "cudagraph_mode", "cudagraph_capture_sizes", "cache_dir")
    yield from (key for key in launch.settings("compilation-config") if key not in plain)
    for name, value in launch.options.items():
        is_plain = value is False or _NO_ASPECT.fullmatch(name) or str(value) == _DEFAULTS.get(name)
        if name == "enable-chunked-prefill" and launch.release:  # earlier, it chose a scheduler
            is_plain = is_plain or in_range(launch.release, ">=0.12")
        if not is_plain:
            yield f"--{name}" if value is True else f"--{name} {launch.option(name)}"
    for name in sorted(set(launch.variables) - set(ignored)):
        if name in _NUMBERED and (is_on := launch.variable(name)) is not None:
            yield from _numbered(
                launch, name, 2 if launch.variables[name].strip() == "2" else is_on
            )
        elif _SWITCHES.fullmatch(name) and launch.variable(name):
            yield _SWITCH_NAMES.get(name, name)


def _has_a_graph_of_the_mtp_layer(launch: Launch) -> bool:
    """Async scheduling, which is the default there, has the layer run eagerly."""
    if not launch.release or not in_range(launch.release, "==0.18.0") or launch.eager:
        return False
    has = [bool(FEATURES[name].is_in(launch)) for name in ("mtp", "full-graph", "async")]
    is_eager = launch.settings("speculative-config").get("enforce_eager")
    return has == [True, True, False] and not is_eager


def _numbered(launch: Launch, key: str, value: object) -> Iterator[str]:
    name, usual = _NUMBERED[key]
    if key == "eplb_policy_type" and launch.release and in_range(launch.release, ">=0.23"):
        usual = 2
    number = int(value) if isinstance(value, bool) else value
    if number not in (usual, None):
        yield name if (usual, number) == (0, 1) else f"{name}={number}"


def _settings(launch: Launch) -> dict[str, Any]:
    """Each one in these groups counts by itself, as it did before it was moved there."""
    settings = dict(launch.settings("additional-config"))
    for group, releases in [("eplb_config", ">=0.13"), ("finegrained_tp_config", ">=0.12")]:
        if launch.release and in_range(launch.release, releases) and group in settings:
            del settings[group]
            settings.update(launch.settings("additional-config", group))
    return settings


GROUPS: dict[str, Callable[[Launch], Iterator[str]]] = {
    "model": of_model,
    "format": of_format,
    "layout": of_layout,
    "mode": of_mode,
    "features": of_features,
}


def with_reason(aspect: str) -> str:
    return f"{aspect}: {BEYOND_ANY_RUN[aspect]}" if aspect in BEYOND_ANY_RUN else aspect


def beyond_any_run(launch: Launch) -> list[str]:
    found = [*of_mode(launch), *of_features(launch)]
    return [with_reason(name) for name in found if name in BEYOND_ANY_RUN]


def needs(launch: Launch) -> Iterator[str]:
    """What is missing to tell all aspects. Without it, no launch is known to be fine."""
    for read in (*GROUPS.values(), _counts):
        try:
            list(read(launch))
        except Unknown as need:
            yield str(need)


def _counts(launch: Launch) -> Iterator[str]:
    yield from map(str, (launch.experts, launch.moe_layers, launch.redundant))
