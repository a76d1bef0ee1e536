"""What a rehearsal cannot run. Starting it anyway would blame the launch for what we lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vllm_ascend_patches.launch import aspects, transfer
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC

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
