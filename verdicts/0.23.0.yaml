# What was found for each patch on vllm-ascend 0.23.0. docs/matrix.md explains the fields.
allowed-tokens-leak: faulty
ascend-scheduler-grammar: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
ascend-scheduler-last-draft: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
async-token-placeholders: {verdict: fixed, run: 1}
deepseek-fp16-scale: {verdict: fixed, run: 1, with: fp16-moe-output-scale}
dots1-shared-expert-scale: {verdict: fixed, run: 1}
draft-graph-mode: {verdict: fixed, run: 1}
drafts-accepted-too-often: {verdict: fixed, run: 1}
drafts-not-stored: {verdict: absent, read: "it has vLLM's own batch update, where that is drafts-of-paused-request"}
drafts-of-paused-request: {verdict: fixed, run: 1}
eplb-all-gather-placement: faulty
eplb-expert-mlp-fallback: {verdict: absent, read: "its router and its dispatcher need the extension, so no launch reaches the fallback"}
eplb-fused-all-to-all: {verdict: fixed, lacks: "vllm_ascend.ops.fused_moe.moe_comm_method:FusedAlltoAllCommImpl"}
eplb-idle-rank-maps: {verdict: fixed, run: 1}
eplb-layer-queued-twice: {verdict: fixed, run: 1}
eplb-load-on-second-stream: {verdict: fixed, lacks: "vllm_ascend.eplb.utils:moe_load_async_stream"}
eplb-map-file: faulty
eplb-static-map-ignored: {verdict: fixed, run: 1, with: eplb-map-file}
eplb-unquantized: {verdict: fixed, run: 1}
expert-buffer-too-small: {verdict: fixed, lacks: "vllm_ascend.utils:calculate_ep_buffer_size"}
expert-count-uneven: faulty
expert-group-crosses-stages: {verdict: fixed, run: 4}
expert-routing-rule: faulty
flashcomm1-pipeline-shard: {verdict: fixed, run: 1}
fp16-moe-output-scale: faulty
gpt-oss-activation: {verdict: fixed, run: 1}
grammar-beside-plain-request: {verdict: fixed, run: 1}
id-reused-within-a-step: {verdict: fixed, run: 3}
idle-graph-overwrites-cache: {verdict: fixed, run: 1}
kv-cache-by-layer-name: {verdict: fixed, run: 1}
lora-moe-layers: {verdict: fixed, run: 1}
mla-context-ignored: faulty
mla-fp16-context: faulty
mla-short-prompt: {verdict: fixed, run: 1}
model-routing-function: {verdict: fixed, run: 1}
mtp-draft-step: {verdict: fixed, read: "its drafter is written anew, on the padded batch and with metadata for each draft"}
mtp-fp16-scale: {verdict: faulty, with: fp16-moe-output-scale}
mtp-full-graph: {verdict: fixed, run: 4}
mtp-layer-loading: {verdict: fixed, lacks: "vllm_ascend.models.deepseek_mtp:CustomDeepSeekMTP"}
phimoe-head-bias: faulty
pipeline-absent-residual: faulty
pipeline-buffer-too-small: {verdict: fixed, run: 1}
pipeline-empty-step: {verdict: fixed, run: 1}
prompt-logprobs-paused: {verdict: fixed, run: 2}
quantized-layer-lookup: {verdict: faulty, with: quantized-shared-gate}
quantized-shared-gate: faulty
routed-output-summed-twice: {verdict: fixed, run: 2}
routing-bias-rounded: faulty
seed-chunked-prompt: faulty
sliding-window-ignored: {verdict: fixed, run: 1, with: window-one-too-wide}
unpermute-undefined-row: faulty
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-static-scale-type: faulty
window-in-full-graph: {verdict: fixed, run: 1, with: window-one-too-wide}
window-one-too-wide: faulty
