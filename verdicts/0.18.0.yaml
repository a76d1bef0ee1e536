# What was found for each patch on vllm-ascend 0.18.0. docs/matrix.md explains the fields.
allowed-tokens-leak: faulty
ascend-scheduler-grammar: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
ascend-scheduler-last-draft: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
async-token-placeholders: faulty
deepseek-fp16-scale: {verdict: fixed, run: 1}
dots1-shared-expert-scale: faulty
draft-never-sampled: {verdict: fixed, read: "it draws the substitute from a copy"}
drafts-accepted-too-often: {verdict: fixed, run: 1}
drafts-not-stored: {verdict: absent, read: "it has vLLM's own batch update, where that is drafts-of-paused-request"}
eplb-all-gather-placement: faulty
eplb-expert-mlp-fallback: {verdict: absent, read: "its router and its dispatcher need the extension, so no launch reaches the fallback"}
eplb-fused-all-to-all: {verdict: fixed, lacks: "vllm_ascend.ops.fused_moe.moe_comm_method:FusedAlltoAllCommImpl"}
eplb-idle-rank-maps: {verdict: fixed, run: 1, with: eplb-layer-queued-twice}
eplb-layer-queued-twice: faulty
eplb-load-on-second-stream: {verdict: fixed, lacks: "vllm_ascend.eplb.utils:moe_load_async_stream"}
eplb-map-file: faulty
eplb-static-map-ignored: {verdict: fixed, run: 1, with: eplb-map-file}
expert-buffer-too-small: {verdict: fixed, lacks: "vllm_ascend.utils:calculate_ep_buffer_size"}
expert-count-uneven: faulty
expert-routing-rule: faulty
fp16-moe-output-scale: {verdict: absent, read: "the block applies the factor, and not its layer's runner"}
gpt-oss-activation: faulty
kv-cache-by-layer-name: {verdict: fixed, run: 1}
mla-context-ignored: faulty
mla-fp16-context: {verdict: absent, read: "its MLA prefill stays in the model's type"}
model-routing-function: faulty
mtp-draft-step: {verdict: fixed, read: "its drafter is written anew, on the padded batch and with metadata for each draft"}
mtp-fp16-scale: faulty
mtp-layer-loading: {verdict: fixed, lacks: "vllm_ascend.models.deepseek_mtp:CustomDeepSeekMTP"}
phimoe-head-bias: faulty
pipeline-absent-residual: faulty
pipeline-empty-step: {verdict: fixed, run: 1}
quantized-layer-lookup: faulty
quantized-shared-gate: {verdict: absent, read: "a quantized shared expert takes the same path as one in float"}
routed-output-summed-twice: faulty
routing-bias-rounded: faulty
seed-chunked-prompt: faulty
sliding-window-ignored: faulty
unpermute-undefined-row: faulty
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-static-scale-type: faulty
window-one-too-wide: {verdict: faulty, with: gpt-oss-activation}
