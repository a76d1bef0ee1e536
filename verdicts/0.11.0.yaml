# What was found for each patch on vllm-ascend 0.11.0. docs/matrix.md explains the fields.
afmoe-rope-settings: {verdict: absent, lacks: "vllm.model_executor.models.afmoe:AfmoeAttention"}
all-to-all-splits-read-early: {verdict: fixed, run: 1}
allowed-tokens-leak: faulty
ascend-scheduler-grammar: faulty
dbrx-experts: faulty
deepseek-fp16-scale: {verdict: fixed, run: 1}
dots1-shared-expert-scale: {verdict: absent, run: 1}
dp-eager-metadata-sync: {verdict: fixed, run: 1}
dp-idle-rank-step: {verdict: fixed, run: 1}
dp-token-exchange: {verdict: fixed, run: 4}
dp-tp1-result-unset: {verdict: fixed, run: 1}
eplb-all-gather-placement: {verdict: faulty, with: norm-fusion-float-layer}
eplb-expert-mlp-fallback: {verdict: absent, lacks: "vllm_ascend.ops.moe.moe_mlp:_custom_gmm_swiglu_enabled"}
eplb-fused-all-to-all: {verdict: absent, lacks: "vllm_ascend.ops.moe.moe_comm_method:FusedAlltoAllCommImpl"}
eplb-idle-rank-maps: {verdict: fixed, run: 1, with: "norm-fusion-float-layer,eplb-layer-queued-twice"}
eplb-layer-queued-twice: {verdict: faulty, with: norm-fusion-float-layer}
eplb-load-on-second-stream: {verdict: absent, lacks: "vllm_ascend.eplb.utils:moe_load_async_stream"}
eplb-map-file: faulty
eplb-map-recording: {verdict: faulty, with: norm-fusion-float-layer}
eplb-planner-failure: {verdict: faulty, with: norm-fusion-float-layer}
eplb-policy-failure: {verdict: faulty, with: norm-fusion-float-layer}
eplb-redundant-experts: {verdict: faulty, with: norm-fusion-float-layer}
eplb-static-map-ignored: {verdict: fixed, run: 3, with: "norm-fusion-float-layer,eplb-map-file"}
eplb-unquantized: faulty
eplb-unsupported-layout: {verdict: faulty, with: norm-fusion-float-layer}
eplb-variable-missing: {verdict: faulty, with: norm-fusion-float-layer}
ernie-routing-bias: {verdict: fixed, run: 1, with: default}
expert-buffer-too-small: {verdict: absent, lacks: "vllm_ascend.utils:calculate_ep_buffer_size"}
expert-count-uneven: faulty
expert-group-crosses-stages: faulty
expert-routing-rule: faulty
flashlb-warm-up: faulty
format-not-in-release: faulty
glm-partial-rotary: {verdict: fixed, run: 1}
glm-pipeline-layers: {verdict: fixed, run: 1, with: default}
grammar-backend-mixed: faulty
grammar-mask-rows: {verdict: fixed, run: 1}
grammar-paused-request: faulty
graph-mode-not-synced: faulty
hunyuan-layer-names: faulty
idle-rank-skips-graph: {verdict: fixed, run: 1}
kv-cache-by-layer-name: {verdict: fixed, run: 1}
llama4-chunked-attention: faulty
logits-processors-ignored: {verdict: fixed, run: 1}
lora-head-rank: {verdict: fixed, run: 1, with: lora-moe-layers}
lora-moe-layers: faulty
lora-qkv-wrapper: {verdict: fixed, run: 1}
lora-reaches-all-requests: {verdict: fixed, run: 1, with: default}
mc2-on-one-rank: faulty
mc2-over-a2-limits: faulty
mla-pipeline-rotary: {verdict: fixed, run: 1}
mla-plain-rotary: faulty
mla-reorder-sampling: {verdict: fixed, run: 1, with: default}
model-routing-function: faulty
ngram-draft-mask: {verdict: fixed, run: 1}
ngram-end-of-context: faulty
no-shared-expert: faulty
norm-fusion-float-layer: faulty
parallel-samples-settings: faulty
phimoe-head-bias: faulty
pipeline-absent-residual: {verdict: fixed, run: 1}
pipeline-empty-step: {verdict: fixed, run: 1}
pipeline-graph-stale-input: {verdict: fixed, run: 1}
pipeline-moved-request: {verdict: fixed, run: 1}
pipeline-preempted-token: {verdict: fixed, run: 1, with: default}
pipeline-reply-race: {verdict: fixed, run: 1}
pipeline-unsent-step: {verdict: fixed, run: 1, with: default}
prompt-logprobs-argument: {verdict: absent, run: 1}
prompt-logprobs-paused: faulty
quantized-generic-layer: {verdict: fixed, run: 1, with: quantized-layer-lookup}
quantized-layer-lookup: faulty
qwen3-dp-graph-sizes: {verdict: absent, run: 1}
request-values-unchecked: faulty
routed-output-summed-twice: faulty
routing-bias-rounded: faulty
seed-chunked-prompt: faulty
shared-expert-tp-sum: faulty
shared-moe-registration: {verdict: fixed, run: 1}
sliding-window-ignored: faulty
unpermute-negative-index: {verdict: fixed, read: "it takes abs(), which leads to unpermute-undefined-row"}
unpermute-undefined-row: faulty
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-one-expert-a-rank: {verdict: faulty, with: norm-fusion-float-layer}
w8a8-static-scale-type: faulty
w8a8-without-nz: {verdict: fixed, run: 1, with: norm-fusion-float-layer}
