"""What a launch has or lacks. A trigger names these under `traits` and `without`."""

from __future__ import annotations

from typing import Callable, NamedTuple

from vllm_ascend_patches.formats import COMPRESSED, MODELSLIM
from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.model import EXPERTS_PER_TOKEN, SHARED_EXPERT, Launch
from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC
from vllm_ascend_patches.plan.matrix import in_range

DEEPSEEK = ("deepseek_v2", "deepseek_v3", "kimi_k2")
GRAPH_HEADS = (32, 64, 128)  # per rank; the oldest release's TorchAir graphs take no others
WITH_TORCHAIR = "<0.12"  # later releases ignore its settings
# Their blocks route so whatever config.json says.
_LIKE_V3 = ("glm4_moe", "glm4v_moe", "glm4v_moe_text")
_ALWAYS_BIASED = (*_LIKE_V3, "afmoe", "ernie4_5_moe", "kimi_linear", "minimax_m2")
_FIRST_SIZES = (1, 2, 4, 8, 16, 24, 32)  # of the graphs that vLLM captures by default


class Feature(NamedTuple):
    words: str
    is_in: Callable[[Launch], object]


def _has_custom_layer(launch: Launch) -> bool:
    if in_range(launch.release, ">=0.11"):
        return False
    if launch.model == "qwen3_moe":
        return in_range(launch.release, ">=0.10") and launch.eager
    return launch.model in DEEPSEEK


def _has_bias(launch: Launch) -> bool:
    return launch.model in _ALWAYS_BIASED or launch.config.get("topk_method") == "noaux_tc"


def _is_sigmoid(launch: Launch) -> bool:
    scoring = launch.config.get("scoring_func") or launch.config.get("score_function")
    return launch.model in _LIKE_V3 or scoring == "sigmoid"


def _is_normalised(launch: Launch) -> bool:
    return bool(launch.config.get("norm_topk_prob", True))


def _has_odd_groups(launch: Launch) -> bool:
    hidden = launch.setting("hidden_size", "d_model")
    groups = launch.setting("n_group", default=1) or 1
    kept = launch.setting("topk_group", default=1)
    is_narrow = hidden < launch.setting(*EXPERTS_PER_TOKEN) * groups * kept
    return bool(hidden % groups or is_narrow)


def _has_uneven_width(launch: Launch) -> bool:
    if launch.expert_parallel:
        return False
    return bool(launch.setting("moe_intermediate_size") % launch.ranks)


def _asks_for_fused_all_to_all(launch: Launch) -> bool:
    return bool(launch.config.get("moe_quantize", launch.config.get("quantize")) == "w8a8_dynamic")


def _is_beyond_a_chunk(launch: Launch) -> bool:
    chunk = launch.setting("attention_chunk_size")
    if not chunk:
        return False
    return bool(launch.max_model_len > chunk)


def _has_partial_rotary(launch: Launch) -> bool:
    usual = 0.5 if launch.model in (*_LIKE_V3, "chatglm", "glm", "glm4") else 1
    share = launch.setting("partial_rotary_factor", "rotary_pct", "rope_pct", default=usual)
    return bool(share < 1 or 0 < launch.setting("rotary_dim") < launch.head_size)


def _has_rope_scaling(launch: Launch) -> bool:
    rope = launch.config.get("rope_scaling") or launch.config.get("rope_parameters")
    return isinstance(rope, dict) and rope.get("rope_type", rope.get("type")) != "default"


def _is_unloadable(launch: Launch) -> bool:
    loadable = [MODELSLIM, COMPRESSED] if in_range(launch.release, ">=0.12") else [MODELSLIM]
    loadable += ["fp8", "deepseek_v4_fp8"] * in_range(launch.release, ">=0.23")
    return bool(launch.unloadable_weights(loadable))


def _has_small_graphs(launch: Launch) -> bool:
    sizes = launch.settings("compilation-config").get("cudagraph_capture_sizes")
    if sizes:  # vllm-ascend leaves other lists than vLLM's own alone
        return sizes in ([1, 2], [1, 2, 4], [1, 2, 4, 8], [1, 2, 4, 8, 16])
    return launch.number("max-num-seqs", 256) < 12


def _has_odd_graphs(launch: Launch) -> bool:
    if _graph_mode(launch) != "FULL_DECODE_ONLY" or not launch.speculation:
        return False
    width = launch.drafts + 1
    sizes = launch.settings("compilation-config").get("cudagraph_capture_sizes") or _FIRST_SIZES
    most = width * launch.number("max-num-seqs", 256)
    return any(size % width for size in sizes if width <= size <= most)


def _graph_mode(launch: Launch) -> str:
    """Earlier releases run piecewise graphs whatever is asked, and so does FULL_AND_PIECEWISE.

    From 0.23 on that is the default, and decodes in full graphs.
    """
    if launch.release and in_range(launch.release, "<0.11"):
        return "PIECEWISE"
    mode = str(launch.settings("compilation-config").get("cudagraph_mode", "unset")).upper()
    if launch.release and in_range(launch.release, ">=0.23") and not launch.eager:
        return "FULL_DECODE_ONLY" if mode in ("UNSET", "FULL_AND_PIECEWISE") else mode
    return mode


def _is_async(launch: Launch) -> bool:
    """From 0.18 on it is the default, where it can be."""
    is_default = launch.release and in_range(launch.release, ">=0.18")
    if is_default and launch.option("async-scheduling") is None:
        return launch.speculation in (None, "mtp")
    return launch.switch("async-scheduling")


def _has_torchair(launch: Launch) -> bool:
    if launch.release and not in_range(launch.release, WITH_TORCHAIR):
        return False
    return bool(launch.settings("additional-config", "torchair_graph_config").get("enabled"))


def _has_torchair_model(launch: Launch) -> bool:
    """On 0.11.0 shared-expert DP takes TorchAir's classes too, without its graphs."""
    if launch.release and in_range(launch.release, "==0.11.0") and launch.expert_parallel:
        return bool(FEATURES["shared-expert-dp"].is_in(launch) or _has_torchair(launch))
    return _has_torchair(launch)


def _has_ascend_scheduler(launch: Launch) -> bool:
    """With chunked prefill, it leaves the work to vLLM's."""
    settings = launch.settings("additional-config", "ascend_scheduler_config")
    is_default = (
        in_range(launch.release, "==0.10.2")
        and launch.model not in DEEPSEEK
        and launch.option("scheduling-policy") in (None, "fcfs")
        and launch.option("guided-decoding-backend") in (None, "auto")
    )
    return bool(settings.get("enabled") or is_default) and not settings.get(
        "enable_chunked_prefill"
    )


def _has_newer_mtp_name(launch: Launch) -> bool:
    method = launch.settings("speculative-config").get("method")
    if method is None and in_range(launch.release, ">=0.10"):  # vLLM then finds the name
        return False
    return launch.speculation == "mtp" and method != "deepseek_mtp"


def _has_second_stream(launch: Launch) -> bool:
    return bool(launch.settings("additional-config").get("multistream_overlap_shared_expert"))


def _has_flashcomm1(launch: Launch) -> bool:
    """Shared-expert DP switches it on too."""
    names = ("VLLM_ASCEND_ENABLE_FLASHCOMM", "VLLM_ASCEND_ENABLE_FLASHCOMM1")
    extra = launch.settings("additional-config")
    is_asked_for = any(map(launch.variable, names))
    if launch.release and in_range(launch.release, ">=0.23"):
        is_asked_for = bool(extra.get("enable_flashcomm1", launch.variable(names[1])))
    return bool(is_asked_for or (extra.get("enable_shared_expert_dp") and launch.expert_parallel))


def _has_sizes_uneven_for_tp(launch: Launch) -> bool:
    compilation = launch.settings("compilation-config")
    usual = min(2 * launch.number("max-num-seqs", 256) * (1 + launch.drafts), 512)
    largest = max(compilation.get("cudagraph_capture_sizes") or [usual // 8 * 8 or usual])
    sizes = [largest, launch.number("max-num-batched-tokens", 2048)]
    if launch.tp % (1 + launch.drafts) and FEATURES["full-graph"].is_in(launch):
        sizes.append(1 + launch.drafts)
    return any(size % launch.tp for size in sizes)


def _has_lmhead_tp(launch: Launch) -> bool:
    section = ["finegrained_tp_config"] * in_range(launch.release, ">=0.12")
    return bool(launch.settings("additional-config", *section).get("lmhead_tensor_parallel_size"))


def _has_long_decodes(launch: Launch) -> bool:
    tokens = launch.number("max-num-seqs", 256) * (1 + launch.drafts)
    return min(tokens, launch.number("max-num-batched-tokens", 2048)) > 1024


def _has_many_context_chunks(launch: Launch) -> bool:
    """The prompts of a step share one workspace, in whole blocks of 128 tokens."""
    prompts = launch.number("max-num-seqs", 256)
    workspace = min(max(8 * launch.max_model_len, 4 * 128 * prompts), 128 * 1024)
    return launch.max_model_len > 15 * 128 * max(workspace // prompts // 128, 1)


def _has_static_kernels(launch: Launch) -> bool:
    settings = launch.settings("additional-config", "ascend_compilation_config")
    return bool(settings.get("enable_static_kernel"))


def _has_unfused_experts(launch: Launch) -> bool:
    settings = launch.settings("additional-config", "ascend_fusion_config")
    return not settings.get("fusion_ops_gmmswigluquant", True)


def _has_dynamic_batch(launch: Launch) -> bool:
    return bool(launch.settings("additional-config").get("SLO_limits_for_dynamic_batch", -1) != -1)


_MODEL = {
    "custom-layer": Feature(
        "vllm-ascend's own MoE layer (DeepSeek; eager Qwen3-MoE on 0.10)", _has_custom_layer
    ),
    "shared-expert": Feature("a shared expert", lambda launch: launch.setting(*SHARED_EXPERT)),
    "mla": Feature(
        "MLA",
        lambda launch: launch.setting("kv_lora_rank") and not launch.variable("VLLM_MLA_DISABLE"),
    ),
    "state-space": Feature(
        "state-space layers",
        lambda launch: "mamba" in str(launch.config.get("layer_types") or "mamba"),
    ),
    "partial-rotary": Feature("a rotary embedding on a part of each head", _has_partial_rotary),
    "256-experts": Feature("exactly 256 experts", lambda launch: launch.experts == 256),
    "large-vocabulary": Feature(
        "a vocabulary of over 1024 tokens", lambda launch: launch.setting("vocab_size") > 1024
    ),
    "beyond-attention-chunk": Feature(
        "a context longer than the model's attention chunk", _is_beyond_a_chunk
    ),
    "window": Feature("a sliding window", lambda launch: launch.window),
    "beyond-window": Feature(
        "a context longer than the model's sliding window",
        lambda launch: 0 < launch.window < launch.max_model_len,
    ),
    "rope-scaling": Feature("rope_scaling", _has_rope_scaling),
}
_ROUTING = {
    "groups": Feature("grouped routing", lambda launch: launch.setting("n_group")),
    "limited-groups": Feature(
        "routing that keeps only some groups",
        lambda launch: launch.setting("topk_group") < launch.setting("n_group"),
    ),
    "odd-groups": Feature("groups that do not fit the hidden size", _has_odd_groups),
    "small-groups": Feature(
        "two experts per group, or fewer",
        lambda launch: launch.experts <= 2 * launch.setting("n_group", default=1),
    ),
    "routing-bias": Feature("a routing bias", _has_bias),
    "large-bias": Feature(
        "a routing bias with values of 2 or more in size",
        lambda launch: _has_bias(launch) and launch.checkpoint.largest_bias() >= 2,
    ),
    "sigmoid": Feature("sigmoid scores", _is_sigmoid),
    "normalised": Feature("normalised routing weights", _is_normalised),
    "routes-like-v3": Feature(
        "DeepSeek-V3's routing rule",
        lambda launch: _has_bias(launch) and _is_sigmoid(launch) and _is_normalised(launch),
    ),
    "routed-scale": Feature(
        "a routed scaling factor other than 1",
        lambda launch: launch.setting("routed_scaling_factor", default=1) != 1,
    ),
}
_QUANTIZATION = {
    "float-moe-layer": Feature(
        "a MoE layer in float among quantized ones",
        lambda launch: FLOAT in launch.weights.expert_kinds,
    ),
    "float-mtp": Feature(
        "an MTP layer in float behind a quantized model",
        lambda launch: launch.speculation == "mtp" and launch.weights.has_float_mtp,
    ),
    "float-behind-norm": Feature(
        "attention or a dense MLP in float, in a quantized model",
        lambda launch: FLOAT in (launch.weights.kinds_behind_norms or [FLOAT]),
    ),
    "static-shared-expert": Feature(
        "a shared expert in static W8A8", lambda launch: launch.weights.has_static_shared_expert
    ),
    "dynamic-w8a8": Feature("dynamic W8A8 weights", lambda launch: DYNAMIC in launch.weights.kinds),
    "static-w8a8-recast": Feature(
        "static W8A8 weights, served in another type than they were quantized in",
        lambda launch: STATIC in launch.weights.kinds and launch.dtype != launch.stored_dtype,
    ),
    "unloadable-format": Feature("weights in a format that the release lacks", _is_unloadable),
    "w4a8": Feature("W4A8 weights", lambda launch: "W4A8_DYNAMIC" in launch.weights.expert_kinds),
    "fused-all-to-all": Feature(
        "quantize: w8a8_dynamic in config.json", _asks_for_fused_all_to_all
    ),
}
_LAYOUT = {
    "uneven-experts": Feature(
        "experts that the expert-parallel ranks do not divide",
        lambda launch: launch.ep > 1 and not launch.eplb and launch.experts % launch.ep,
    ),
    "uneven-slots": Feature(
        "experts and redundant ones that the expert-parallel ranks do not divide",
        lambda launch: (
            "static" not in launch.eplb and (launch.experts + launch.redundant) % launch.ep
        ),
    ),
    "graph-heads": Feature(
        "32, 64 or 128 heads per rank", lambda launch: launch.heads // launch.tp in GRAPH_HEADS
    ),
    "uneven-width": Feature("an expert width that DP x TP does not divide", _has_uneven_width),
    "one-expert-a-rank": Feature(
        "one expert per rank", lambda launch: launch.ep > 1 and launch.experts <= launch.ep
    ),
    "over-24-experts-a-rank": Feature(
        "over 24 experts per rank", lambda launch: launch.experts > 24 * launch.ep
    ),
    "eplb": Feature("EPLB", lambda launch: launch.eplb),
    "flashlb": Feature(
        "eplb_policy_type 3",
        lambda launch: launch.eplb_settings.get("eplb_policy_type") == 3,
    ),
    "eplb-variable-unset": Feature(
        "EPLB without DYNAMIC_EPLB or EXPERT_MAP_RECORD",
        lambda launch: None in launch.eplb_variables.values(),
    ),
    "context-parallel": Feature(
        "prefill context parallelism",
        lambda launch: launch.number("prefill-context-parallel-size") > 1,
    ),
    "decode-context-parallel": Feature(
        "decode context parallelism",
        lambda launch: launch.number("decode-context-parallel-size") > 1,
    ),
}
_ENGINE = {
    "long-batches": Feature(
        "over 256 x TP tokens per step",
        lambda launch: launch.number("max-num-batched-tokens", 2**20) > 256 * launch.tp,
    ),
    "small-graphs": Feature("graphs of under 20 tokens only", _has_small_graphs),
    "full-graph": Feature(
        "full decode graphs", lambda launch: _graph_mode(launch) in ("FULL", "FULL_DECODE_ONLY")
    ),
    "odd-graphs": Feature("a decode graph that does not hold whole requests", _has_odd_graphs),
    "full-mixed-graph": Feature(
        "cudagraph_mode FULL", lambda launch: _graph_mode(launch) == "FULL"
    ),
    "speculation": Feature("speculative decoding", lambda launch: launch.speculation),
    "front-end-metrics": Feature(
        "no --disable-log-stats", lambda launch: not launch.switch("disable-log-stats")
    ),
    "ngram": Feature("ngram speculation", lambda launch: launch.speculation == "ngram"),
    "mtp": Feature("MTP", lambda launch: launch.speculation == "mtp"),
    "newer-mtp-name": Feature('MTP by another name than "deepseek_mtp"', _has_newer_mtp_name),
    "several-drafts": Feature("several drafts per step", lambda launch: launch.drafts > 1),
    "async": Feature("async scheduling", _is_async),
    "priority": Feature(
        "scheduling by priority", lambda launch: launch.option("scheduling-policy") == "priority"
    ),
    "reasoning-parser": Feature(
        "a reasoning parser", lambda launch: launch.option("reasoning-parser")
    ),
    "reasoning": Feature(
        "--reasoning-parser or --reasoning-config",
        lambda launch: launch.option("reasoning-parser") or launch.option("reasoning-config"),
    ),
    "dynamic-batch": Feature("SLO_limits_for_dynamic_batch", _has_dynamic_batch),
    "static-kernel": Feature("enable_static_kernel", _has_static_kernels),
    "unfused-experts": Feature("fusion_ops_gmmswigluquant false", _has_unfused_experts),
    "sequence-parallel-pass": Feature(
        "enable_sp in pass_config",
        lambda launch: launch.settings("compilation-config", "pass_config").get("enable_sp"),
    ),
    "hamming-sparse": Feature(
        "Hamming sparse attention",
        lambda launch: launch.settings("additional-config", "hamming_sparse").get("enabled"),
    ),
    "hierarchical-over-512": Feature(
        "enable_mc2_hierarchy_comm with over 512 experts",
        lambda launch: (
            launch.settings("additional-config").get("enable_mc2_hierarchy_comm")
            and launch.experts + launch.redundant > 512
        ),
    ),
    "sleep-mode": Feature("--enable-sleep-mode", lambda launch: launch.switch("enable-sleep-mode")),
    "many-context-chunks": Feature(
        "room for a cached context of over 15 chunks", _has_many_context_chunks
    ),
    "lora": Feature("LoRA", lambda launch: launch.switch("enable-lora")),
    "large-lora-rank": Feature(
        "--max-lora-rank 128 or more", lambda launch: launch.number("max-lora-rank", 16) >= 128
    ),
    "external-launcher": Feature(
        "the external launcher",
        lambda launch: launch.option("distributed-executor-backend") == "external_launcher",
    ),
    "ascend-scheduler": Feature(
        "vllm-ascend's own scheduler without chunked prefill", _has_ascend_scheduler
    ),
    "ring-mla": Feature(
        "chunked_prefill_for_mla",
        lambda launch: launch.settings("additional-config").get("chunked_prefill_for_mla"),
    ),
    "whole-prompts": Feature(
        "--no-enable-chunked-prefill",
        lambda launch: launch.option("enable-chunked-prefill") is False,
    ),
    "plain-sampler": Feature(
        "VLLM_ASCEND_ENABLE_TOPK_TOPP_OPTIMIZATION=0",
        lambda launch: launch.variable("VLLM_ASCEND_ENABLE_TOPK_TOPP_OPTIMIZATION") is False,
    ),
    "second-stream": Feature("multistream_overlap_shared_expert", _has_second_stream),
    "recompute-scheduler": Feature(
        "the recompute scheduler",
        lambda launch: launch.settings("additional-config").get("recompute_scheduler_enable"),
    ),
    "kv-transfer": Feature(
        "--kv-transfer-config", lambda launch: launch.settings("kv-transfer-config")
    ),
    "kv-consumer": Feature(
        "a node that receives its KV cache",
        lambda launch: (
            launch.settings("kv-transfer-config").get("kv_role") in ("kv_consumer", "kv_both")
        ),
    ),
    "kv-producer": Feature("a prefill node", lambda launch: transfer.side(launch) == "prefill"),
    "mooncake": Feature(transfer.MOONCAKE, lambda x: transfer.connector(x) == transfer.MOONCAKE),
    "layerwise": Feature(transfer.LAYERWISE, lambda x: transfer.connector(x) == transfer.LAYERWISE),
    "datadist": Feature(transfer.DATADIST, lambda x: transfer.connector(x) == transfer.DATADIST),
    "unequal-tp": Feature("prefill and decode nodes of unequal TP", transfer.has_unequal_tp),
    "flashcomm1": Feature("FlashComm1", _has_flashcomm1),
    "sizes-uneven-for-tp": Feature(
        "a longest step or a graph that the TP size does not divide", _has_sizes_uneven_for_tp
    ),
    "shared-expert-dp": Feature(
        "enable_shared_expert_dp",
        lambda launch: launch.settings("additional-config").get("enable_shared_expert_dp"),
    ),
    "lmhead-tp": Feature("lmhead_tensor_parallel_size", _has_lmhead_tp),
    "over-1000-tokens": Feature(
        "over 1000 tokens per step",
        lambda launch: launch.number("max-num-batched-tokens", 2048) > 1000,
    ),
    "long-decodes": Feature("over 1024 tokens per decode step", _has_long_decodes),
    "torchair": Feature("TorchAir graphs", _has_torchair),
    "stored-cache-size": Feature(
        "use_cached_kv_cache_bytes",
        lambda launch: launch.settings("additional-config", "torchair_graph_config").get(
            "use_cached_kv_cache_bytes"
        ),
    ),
    "torchair-model": Feature("the model classes of TorchAir", _has_torchair_model),
    "v0": Feature(
        "the V0 engine",
        lambda launch: (
            in_range(launch.release, "<0.11") and launch.variable("VLLM_USE_V1") is False
        ),
    ),
}
FEATURES = {**_MODEL, **_ROUTING, **_QUANTIZATION, **_LAYOUT, **_ENGINE}
