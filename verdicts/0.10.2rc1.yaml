# What was found for each patch on vllm-ascend 0.10.2rc1. docs/matrix.md explains the fields.
allowed-tokens-leak: faulty
ascend-scheduler-grammar: faulty
dbrx-experts: faulty
deepseek-fp16-scale: faulty
dots1-shared-expert-scale: {verdict: absent, run: 1}
dp-eager-metadata-sync: {verdict: fixed, run: 1}
dp-idle-rank-step: {verdict: fixed, run: 1}
dp-token-exchange: {verdict: fixed, run: 4}
dp-tp1-result-unset: {verdict: fixed, run: 1}
eplb-all-gather-placement: {verdict: absent, run: 1, with: default}
eplb-expert-mlp-fallback: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-fused-all-to-all: {verdict: absent, run: 1, with: default}
eplb-idle-rank-maps: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-layer-queued-twice: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-map-file: faulty
eplb-map-recording: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-planner-failure: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-policy-failure: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-redundant-experts: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-static-map-ignored: faulty
eplb-unquantized: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-unsupported-layout: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
expert-count-uneven: faulty
expert-group-crosses-stages: faulty
expert-routing-rule: faulty
grammar-backend-mixed: faulty
grammar-mask-rows: {verdict: fixed, run: 1, with: ascend-scheduler-grammar}
grammar-paused-request: faulty
hunyuan-layer-names: {verdict: absent, run: 1}
kv-cache-by-layer-name: faulty
llama4-chunked-attention: faulty
logits-processors-ignored: {verdict: fixed, run: 1}
mc2-on-one-rank: faulty
mc2-over-a2-limits: faulty
mla-pipeline-rotary: faulty
mla-reorder-sampling: {verdict: fixed, run: 1, with: default}
model-routing-function: faulty
no-shared-expert: faulty
parallel-samples-settings: faulty
phimoe-head-bias: faulty
pipeline-absent-residual: faulty
pipeline-empty-step: faulty
pipeline-graph-stale-input: {verdict: fixed, run: 1, with: pipeline-empty-step}
pipeline-moved-request: {verdict: fixed, run: 1, with: pipeline-empty-step}
pipeline-preempted-token: {verdict: fixed, run: 1, with: default}
pipeline-reply-race: {verdict: fixed, run: 1, with: pipeline-empty-step}
pipeline-unsent-step: {verdict: fixed, run: 1, with: default}
prompt-logprobs-argument: {verdict: absent, run: 1}
prompt-logprobs-paused: faulty
quantized-generic-layer: faulty
quantized-layer-lookup: faulty
qwen3-dp-graph-sizes: {verdict: absent, run: 1}
request-values-unchecked: faulty
routed-output-summed-twice: faulty
routing-bias-rounded: faulty
seed-chunked-prompt: faulty
shared-expert-tp-sum: faulty
shared-moe-registration: faulty
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-one-expert-a-rank: faulty
w8a8-static-scale-type: faulty
