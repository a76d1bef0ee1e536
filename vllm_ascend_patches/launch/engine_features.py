"""The features that lie in a launch's flags and variables: its graphs, scheduler and switches."""

from __future__ import annotations

from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.feature import DEEPSEEK, Feature
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.plan.matrix import in_range

WITH_TORCHAIR = "<0.12"  # later releases ignore its settings
_FIRST_SIZES = (1, 2, 4, 8, 16, 24, 32)  # of the graphs that vLLM captures by default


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
        return bool(OF_THE_ENGINE["shared-expert-dp"].is_in(launch) or _has_torchair(launch))
    return _has_torchair(launch)


def _gets_ascend_scheduler_by_default(launch: Launch) -> bool:
    return (
        in_range(launch.release, "==0.10.2")
        and launch.model not in DEEPSEEK
        and launch.option("scheduling-policy") in (None, "fcfs")
        and launch.option("guided-decoding-backend") in (None, "auto")
    )


def _has_ascend_scheduler(launch: Launch) -> bool:
    """With chunked prefill, it leaves the work to vLLM's."""
    settings = launch.settings("additional-config", "ascend_scheduler_config")
    is_on = settings.get("enabled") or _gets_ascend_scheduler_by_default(launch)
    return bool(is_on) and not settings.get("enable_chunked_prefill")


def _has_short_step(launch: Launch) -> bool:
    """Where upstream chooses that scheduler itself, it also lengthens the step."""
    if not _has_ascend_scheduler(launch) or _gets_ascend_scheduler_by_default(launch):
        return False
    return launch.number("max-num-batched-tokens", 2048) < launch.max_model_len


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
    if launch.tp % (1 + launch.drafts) and OF_THE_ENGINE["full-graph"].is_in(launch):
        sizes.append(1 + launch.drafts)
    return any(size % launch.tp for size in sizes)


def _has_lmhead_tp(launch: Launch) -> bool:
    section = ["finegrained_tp_config"] * in_range(launch.release, ">=0.12")
    return bool(launch.settings("additional-config", *section).get("lmhead_tensor_parallel_size"))


def _is_cut_over_dp(launch: Launch, *parts: str) -> bool:
    sizes = launch.settings("additional-config", "finegrained_tp_config")
    return any(sizes.get(f"{part}_tensor_parallel_size") for part in parts)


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


OF_THE_ENGINE = {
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
    "short-step": Feature(
        "vllm-ascend's own scheduler with a step that is shorter than the context", _has_short_step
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
    "one-side": Feature("a prefill node or a decode node", transfer.side),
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
    "embedding-or-oproj-tp": Feature(
        "embedding_tensor_parallel_size or oproj_tensor_parallel_size",
        lambda launch: _is_cut_over_dp(launch, "embedding", "oproj"),
    ),
    "mlp-tp": Feature("mlp_tensor_parallel_size", lambda launch: _is_cut_over_dp(launch, "mlp")),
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
