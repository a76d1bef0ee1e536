"""What a launch has or lacks. A trigger names these under `traits` and `without`."""

from __future__ import annotations

from vllm_ascend_patches.formats import COMPRESSED, MODELSLIM
from vllm_ascend_patches.launch.engine_features import OF_THE_ENGINE
from vllm_ascend_patches.launch.feature import DEEPSEEK, Feature
from vllm_ascend_patches.launch.model import EXPERTS_PER_TOKEN, SHARED_EXPERT, Launch
from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC
from vllm_ascend_patches.plan.matrix import in_range

GRAPH_HEADS = (32, 64, 128)  # per rank; the oldest release's TorchAir graphs take no others
# Their blocks route so whatever config.json says.
_LIKE_V3 = ("glm4_moe", "glm4v_moe", "glm4v_moe_text")
_ALWAYS_SIGMOID = (*_LIKE_V3, "hy_v3")
_ALWAYS_BIASED = (*_ALWAYS_SIGMOID, "afmoe", "ernie4_5_moe", "kimi_linear", "minimax_m2")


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
    return launch.model in _ALWAYS_SIGMOID or scoring == "sigmoid"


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
        lambda launch: (
            launch.setting("routed_scaling_factor", "router_scaling_factor", default=1) != 1
        ),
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
FEATURES = {**_MODEL, **_ROUTING, **_QUANTIZATION, **_LAYOUT, **OF_THE_ENGINE}
