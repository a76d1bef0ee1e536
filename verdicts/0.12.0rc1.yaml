# What was found for each patch on vllm-ascend 0.12.0rc1. docs/matrix.md explains the fields.
all-to-all-splits-read-early: {verdict: fixed, run: 1}
dbrx-experts: faulty
deepseek-fp16-scale: {verdict: fixed, run: 1}
dots1-shared-expert-scale: faulty
dp-eager-metadata-sync: {verdict: fixed, run: 1}
dp-idle-rank-step: {verdict: fixed, run: 1}
dp-token-exchange: {verdict: fixed, run: 4, with: qwen3-dp-graph-sizes}
dp-tp1-result-unset: {verdict: fixed, run: 1}
eplb-all-gather-placement: faulty
eplb-expert-mlp-fallback: faulty
eplb-fused-all-to-all: faulty
eplb-idle-rank-maps: faulty
eplb-layer-queued-twice: faulty
eplb-load-on-second-stream: faulty
eplb-map-file: faulty
eplb-map-recording: faulty
eplb-planner-failure: faulty
eplb-policy-failure: faulty
eplb-redundant-experts: faulty
eplb-static-map-ignored: {verdict: fixed, run: 3, with: eplb-map-file}
eplb-unquantized: faulty
eplb-unsupported-layout: faulty
expert-buffer-too-small: faulty
expert-count-uneven: faulty
expert-group-crosses-stages: faulty
expert-routing-rule: faulty
graph-mode-not-synced: faulty
hunyuan-layer-names: faulty
idle-rank-skips-graph: {verdict: fixed, run: 1}
kv-cache-by-layer-name: {verdict: fixed, run: 1}
llama4-chunked-attention: faulty
mc2-on-one-rank: faulty
mc2-over-a2-limits: faulty
mla-pipeline-rotary: {verdict: fixed, run: 1}
model-routing-function: faulty
no-shared-expert: faulty
phimoe-head-bias: faulty
pipeline-absent-residual: faulty
pipeline-empty-step: {verdict: fixed, run: 1}
pipeline-graph-stale-input: {verdict: fixed, run: 1}
pipeline-moved-request: {verdict: fixed, run: 1}
pipeline-reply-race: {verdict: fixed, run: 1}
quantized-generic-layer: {verdict: fixed, run: 1, with: quantized-layer-lookup}
quantized-layer-lookup: faulty
qwen3-dp-graph-sizes: faulty
routed-output-summed-twice: faulty
routing-bias-rounded: faulty
shared-expert-tp-sum: {verdict: fixed, run: 2}
shared-moe-registration: {verdict: fixed, run: 1}
unpermute-negative-index: {verdict: fixed, read: "it takes abs(), which leads to unpermute-undefined-row"}
unpermute-undefined-row: faulty
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-one-expert-a-rank: {verdict: fixed, run: 1, with: expert-routing-rule}
w8a8-static-scale-type: faulty
w8a8-without-nz: faulty
