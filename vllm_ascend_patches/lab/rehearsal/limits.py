"""What a rehearsal cannot run. Starting it anyway would blame the launch for what we lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vllm_ascend_patches.emulator.launch import has_triton_interpreter
from vllm_ascend_patches.launch import aspects, transfer
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC
from vllm_ascend_patches.plan.matrix import in_range

_ASPECTS = (
    "a multimodal model",
    "sparse attention",
    "a quantized KV cache",
    "prefill context parallelism",
    "decode context parallelism",
    "enable_npugraph_ex",
    "xlite_graph_config",
    "--data-parallel-backend",
    "--distributed-executor-backend",
    "--ec-transfer-config",
    "--enable-sleep-mode",
    "--kv-cache-dtype",
    "--skip-tokenizer-init",
)


def beyond_the_emulator(launch: Launch, loadable_formats: Sequence[str]) -> Iterator[str]:
    for read in aspects.GROUPS.values():
        yield from (aspect for aspect in read(launch) if aspect.startswith(_ASPECTS))
    yield from (
        f"{kind} weights" for kind in sorted(launch.weights.kinds - {FLOAT, STATIC, DYNAMIC})
    )
    if (connector := transfer.connector(launch)) and not transfer.is_between_two_servers(launch):
        yield f"KV transfer ({connector})"
    if FEATURES["torchair"].is_in(launch) and not FEATURES["mla"].is_in(launch):
        yield "TorchAir graphs of a model without MLA"
    if launch.speculation not in (None, "mtp", "ngram"):
        yield f"speculative decoding ({launch.speculation})"
    if STATIC in launch.weights.expert_kinds:
        yield "experts in static W8A8"
    # A format that the release cannot load is tried, as the run then shows how it fails.
    is_foreign = launch.quantization not in (None, "ascend")
    if is_foreign and not launch.unloadable_weights(loadable_formats):
        yield f"{launch.quantization} weights"


def kernels_replaced_by_torch(launch: Launch) -> list[str]:
    """What the emulator does not run where it lacks Triton's interpreter, as in an image."""
    if has_triton_interpreter() or not in_range(launch.release or "0", ">=0.13,<0.18"):
        return []  # earlier images have no Triton, and later ones need scripts/rehearse
    # Other heads take another rotary operator, which the compiler's pattern does not match.
    has_norms = launch.model.startswith("qwen3") or launch.config.get("use_qk_norm")
    is_whole = launch.head_size == 128 and not FEATURES["partial-rotary"].is_in(launch)
    # With Triton, fuse_qknorm_rope cannot switch the fusion off.
    is_fused = has_norms and is_whole and launch.dtype == "bfloat16" and not launch.eager
    kernels = {
        "draft sampling": launch.speculation,
        "a fused norm and rotary embedding": is_fused,
        "the activation of W8A8 experts": DYNAMIC in launch.weights.expert_kinds,
    }
    return [
        f"{kernel} in Triton: torch code runs in its place here, but not in scripts/rehearse"
        for kernel, is_used in kernels.items()
        if is_used
    ]
