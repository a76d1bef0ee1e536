# What was found for each patch on vllm-ascend 0.18.0. docs/matrix.md explains the fields.
afmoe-rope-settings: {verdict: fixed, run: 1, with: default}
all-to-all-splits-read-early: {verdict: fixed, run: 1}
allowed-tokens-leak: faulty
ascend-scheduler-grammar: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
ascend-scheduler-last-draft: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
ascend-scheduler-long-prompt: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
ascend-scheduler-short-step: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
async-rejection-counted-twice: {verdict: faulty, with: mtp-later-drafts}
async-stale-grammar: {verdict: fixed, run: 1}
async-token-placeholders: faulty
dbrx-experts: faulty
deepseek-fp16-scale: {verdict: fixed, run: 1}
dots1-shared-expert-scale: faulty
dp-draft-metrics: {verdict: fixed, read: "it has counters for each engine"}
dp-drafts-as-prefill: {verdict: fixed, read: "its MoE block follows the sizes that the ranks share"}
dp-eager-metadata-sync: {verdict: fixed, run: 1}
dp-idle-rank-step: {verdict: fixed, run: 1}
dp-token-exchange: {verdict: fixed, run: 4}
dp-tp1-result-unset: {verdict: fixed, run: 1}
draft-graph-mode: {verdict: fixed, run: 1, with: full-graph-padding-row}
draft-logprobs-misread: faulty
draft-never-sampled: {verdict: fixed, read: "it draws the substitute from a copy"}
draft-rows-stale: faulty
drafts-accepted-too-often: {verdict: fixed, run: 1}
drafts-ignore-sampling: faulty
drafts-in-pipeline: faulty
drafts-not-stored: {verdict: absent, read: "it has vLLM's own batch update, where that is drafts-of-paused-request"}
drafts-of-paused-request: faulty
drafts-pass-end-of-reasoning: {verdict: faulty, with: "mtp-later-drafts"}
drafts-pass-stop-string: faulty
dynamic-batch-start: {verdict: absent, run: 1}
eplb-all-gather-placement: faulty
eplb-expert-mlp-fallback: {verdict: absent, read: "its router and its dispatcher need the extension, so no launch reaches the fallback"}
eplb-fused-all-to-all: {verdict: fixed, lacks: "vllm_ascend.ops.fused_moe.moe_comm_method:FusedAlltoAllCommImpl"}
eplb-idle-rank-maps: {verdict: fixed, run: 1, with: eplb-layer-queued-twice}
eplb-layer-queued-twice: faulty
eplb-load-on-second-stream: {verdict: fixed, lacks: "vllm_ascend.eplb.utils:moe_load_async_stream"}
eplb-map-file: faulty
eplb-map-recording: faulty
eplb-planner-failure: faulty
eplb-policy-failure: faulty
eplb-redundant-experts: {verdict: fixed, run: 1, with: default}
eplb-static-map-ignored: {verdict: fixed, run: 1, with: eplb-map-file}
eplb-unfused-scales: faulty
eplb-unquantized: faulty
eplb-unsupported-layout: faulty
eplb-variable-missing: faulty
ernie-routing-bias: {verdict: fixed, run: 1, with: default}
expert-buffer-too-small: {verdict: fixed, lacks: "vllm_ascend.utils:calculate_ep_buffer_size"}
expert-count-uneven: faulty
expert-group-crosses-stages: {verdict: fixed, run: 4}
expert-routing-rule: faulty
finegrained-tp-uneven-tokens: faulty
flashcomm-dense-only: {verdict: fixed, run: 1, with: routed-output-summed-twice}
flashcomm1-draft-inputs: faulty
flashcomm1-pipeline-shard: faulty
flashcomm1-sums-other-tokens: faulty
flashcomm1-uneven-sizes: faulty
flashlb-warm-up: {verdict: fixed, read: "it calls the function"}
format-not-in-release: faulty
fp16-moe-output-scale: {verdict: absent, read: "the block applies the factor, and not its layer's runner"}
full-graph-mla-rotary: {verdict: fixed, run: 1}
full-graph-padding-row: faulty
full-graph-pipeline-output: {verdict: fixed, run: 1}
full-graph-request-padding: {verdict: fixed, run: 1}
glm-partial-rotary: {verdict: fixed, run: 1}
glm-pipeline-layers: {verdict: fixed, run: 1, with: default}
gpt-oss-activation: faulty
grammar-backend-mixed: faulty
grammar-beside-plain-request: {verdict: fixed, run: 1}
grammar-mask-rows: {verdict: fixed, run: 1}
grammar-never-scheduled: faulty
grammar-paused-request: {verdict: fixed, read: "its runner skips the masks of requests that are not in the batch"}
graph-mode-not-synced: {verdict: fixed, run: 6}
guidance-drafted-end: {verdict: fixed, read: "its rollback revives the grammar, and counts an end that was not consumed"}
hunyuan-layer-names: {verdict: fixed, run: 1}
id-reused-within-a-step: {verdict: fixed, run: 3}
idle-graph-overwrites-cache: faulty
idle-rank-skips-graph: {verdict: fixed, run: 1}
idle-rank-too-many-requests: {verdict: fixed, run: 1, with: full-graph-padding-row}
kv-blocks-never-freed: {verdict: fixed, read: a rank that is not read reports at once}
kv-cache-by-layer-name: {verdict: fixed, run: 1}
kv-cache-layout: {verdict: fixed, read: its cache has the scheduler's blocks}
kv-decode-prefix-hit: {verdict: fixed, read: it asks only for the tokens that are not cached}
kv-failed-transfer-used: faulty
kv-transfer-ends-early: faulty
kv-from-unpatched-node: {verdict: faulty, with: window-one-too-wide}
kv-layerwise-mla-ranks: {verdict: fixed, read: "each decode rank is given its prefill ranks"}
kv-layerwise-several-answers: faulty
kv-layerwise-unpatched-prefill: {verdict: faulty, with: window-one-too-wide}
kv-layerwise-short-step: {verdict: fixed, read: MLA hands its layer over in every step}
kv-mtp-layer-left-out: {verdict: fixed, read: "the last stage gets the MTP layer"}
kv-prompt-logprobs: faulty
kv-spare-block: {verdict: faulty, with: drafts-of-paused-request}
kv-unequal-heads: {verdict: fixed, read: "it has no LLMDataDist, and Mooncake gathers the heads"}
llama4-chunked-attention: faulty
lmhead-tp-logits: faulty
logits-processors-ignored: {verdict: fixed, run: 1}
longcat-block: faulty
lora-embedding-type: {verdict: fixed, run: 1, with: lora-moe-layers}
lora-gathered-twice: {verdict: absent, lacks: "vllm.lora.layers.column_parallel_linear:MergedColumnParallelLinearWithLoRA.apply"}
lora-head-rank: {verdict: fixed, run: 1, with: lora-moe-layers}
lora-ignores-experts: {verdict: fixed, read: "vLLM checks the names of experts' weights apart from the others"}
lora-in-graphs: faulty
lora-moe-layers: faulty
lora-qkv-wrapper: {verdict: fixed, run: 1}
lora-reaches-all-requests: faulty
lora-with-mla: faulty
mc2-on-one-rank: {verdict: fixed, run: 1}
mc2-over-a2-limits: {verdict: fixed, run: 1, with: default}
mla-context-ignored: faulty
mla-draft-count-check: {verdict: fixed, read: "the assertion is gone"}
mla-fp16-context: {verdict: absent, read: "its MLA prefill stays in the model's type"}
mla-many-context-chunks: {verdict: absent, read: "its MLA joins each chunk as it reads it"}
mla-pipeline-rotary: {verdict: fixed, run: 1}
mla-plain-rotary: {verdict: fixed, run: 1}
mla-reorder-sampling: {verdict: fixed, run: 1, with: default}
mla-short-prompt: {verdict: fixed, run: 1}
mlapo-over-1024-tokens: {verdict: fixed, run: 1}
model-routing-function: faulty
mtp-chunk-next-token: {verdict: absent, run: 1}
mtp-draft-step: {verdict: fixed, read: "its drafter is written anew, on the padded batch and with metadata for each draft"}
mtp-fp16-scale: faulty
mtp-full-graph: {verdict: fixed, run: 4}
mtp-fused-exchange: {verdict: fixed, read: "busy and idle steps of the drafter choose their exchange by one rule"}
mtp-glm-architecture: {verdict: fixed, run: 1, with: default}
mtp-hy3-forgotten: {verdict: absent, lacks: "vllm.model_executor.models.hy_v3_mtp:HYV3MTP"}
mtp-later-drafts: faulty
mtp-layer-loading: {verdict: fixed, lacks: "vllm_ascend.models.deepseek_mtp:CustomDeepSeekMTP"}
mtp-method-name: {verdict: fixed, read: "its vLLM takes every MTP method for mtp"}
mtp-not-in-release: faulty
mtp-routing-bias: {verdict: fixed, run: 1, with: default}
mtp-unfinished-prompt: {verdict: fixed, read: "its scheduler drops the drafts of an unfinished prompt"}
ngram-draft-mask: {verdict: fixed, run: 1}
ngram-end-of-context: faulty
no-shared-expert: faulty
norm-fusion-float-layer: {verdict: fixed, run: 1}
parallel-samples-settings: {verdict: fixed, run: 1}
phimoe-head-bias: faulty
pipeline-absent-residual: faulty
pipeline-buffer-too-small: {verdict: fixed, run: 1}
pipeline-chunk-sampled: faulty
pipeline-empty-cache-group: faulty
pipeline-empty-step: {verdict: fixed, run: 1}
pipeline-graph-stale-input: {verdict: fixed, run: 1}
pipeline-moved-request: faulty
pipeline-preempted-token: {verdict: fixed, run: 1, with: pipeline-chunk-sampled}
pipeline-reply-race: {verdict: fixed, read: "its executor has no thread that reads the replies"}
pipeline-unsent-step: {verdict: fixed, run: 1, with: pipeline-chunk-sampled}
priority-queue-tie: {verdict: fixed, run: 1}
profile-run-repeats-experts: {verdict: fixed, read: "it draws without repeats"}
prompt-logprobs-argument: {verdict: fixed, run: 1}
prompt-logprobs-paused: faulty
quantized-generic-layer: {verdict: fixed, run: 1, with: default}
quantized-layer-lookup: faulty
quantized-shared-gate: {verdict: absent, read: "a quantized shared expert takes the same path as one in float"}
qwen3-dp-graph-sizes: {verdict: fixed, run: 1}
request-values-unchecked: faulty
routed-output-summed-twice: faulty
routing-bias-rounded: faulty
seed-chunked-prompt: faulty
shared-expert-dp-shards: {verdict: fixed, run: 1, with: default}
shared-expert-tp-sum: {verdict: fixed, run: 2}
shared-moe-registration: {verdict: fixed, run: 1}
sinks-in-full-graph: faulty
sliding-window-ignored: faulty
static-kernel-with-drafts: faulty
thinking-budget-ignored: {verdict: absent, lacks: "vllm.config.reasoning:ReasoningConfig"}
top-p-ignores-top-k: {verdict: fixed, run: 1}
torchair-cache-of-fewer-ranks: {verdict: fixed, read: it has dropped the TorchAir runner}
torchair-eager-step: {verdict: fixed, read: it has dropped the TorchAir runner}
torchair-few-expert-ranks: {verdict: fixed, read: it has dropped the TorchAir runner}
torchair-float-factor: {verdict: fixed, read: it has dropped the TorchAir runner}
torchair-missing-drafts: {verdict: fixed, read: it has dropped the TorchAir runner}
unpermute-negative-index: {verdict: fixed, read: "it takes abs(), which leads to unpermute-undefined-row"}
unpermute-undefined-row: faulty
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-one-expert-a-rank: {verdict: fixed, run: 2}
w8a8-static-scale-type: faulty
w8a8-without-nz: {verdict: fixed, read: "it converts W8A8 experts whatever the switch says"}
window-in-full-graph: faulty
window-one-too-wide: {verdict: faulty, with: gpt-oss-activation}
