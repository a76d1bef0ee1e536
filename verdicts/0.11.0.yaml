# What was found for each patch on vllm-ascend 0.11.0. docs/matrix.md explains the fields.
afmoe-rope-settings: {verdict: absent, lacks: "vllm.model_executor.models.afmoe:AfmoeAttention"}
all-to-all-splits-read-early: {verdict: fixed, run: 1}
allowed-tokens-leak: faulty
ascend-scheduler-grammar: faulty
ascend-scheduler-last-draft: faulty
ascend-scheduler-long-prompt: {verdict: fixed, read: "it refuses such a step, which is ascend-scheduler-short-step"}
ascend-scheduler-short-step: faulty
async-rejection-counted-twice: {verdict: absent, read: its async scheduling takes no drafts}
async-stale-grammar: faulty
async-token-placeholders: faulty
dbrx-experts: faulty
deepseek-fp16-scale: faulty
dots1-shared-expert-scale: {verdict: absent, run: 1}
dp-draft-metrics: {verdict: fixed, read: "it has counters for each engine"}
dp-drafts-as-prefill: {verdict: fixed, read: "its MoE block follows the flag that the ranks share"}
dp-eager-metadata-sync: {verdict: fixed, run: 1}
dp-idle-rank-step: {verdict: fixed, run: 1}
dp-token-exchange: {verdict: fixed, run: 4}
dp-tp1-result-unset: {verdict: fixed, run: 1}
draft-graph-mode: {verdict: faulty, with: "mtp-*,mla-*,idle-graph-overwrites-cache"}
draft-logprobs-misread: {verdict: absent, read: "its rejection sampler returns no log-probabilities"}
draft-never-sampled: {verdict: fixed, read: "it keeps the probability as a number"}
draft-rows-stale: {verdict: absent, read: its MTP drafter keeps no such buffer}
drafts-accepted-too-often: {verdict: absent, lacks: "vllm_ascend.sample.rejection_sampler:rejection_random_sample_block_verify_pytorch"}
drafts-ignore-sampling: faulty
drafts-in-pipeline: faulty
drafts-not-stored: faulty
drafts-of-paused-request: {verdict: absent, read: "It has no drafts under async scheduling, and drafts-not-stored covers the rest."}
drafts-pass-end-of-reasoning: {verdict: faulty, with: "drafts-not-stored,expert-routing-rule,mtp-draft-step"}
drafts-pass-stop-string: faulty
dynamic-batch-start: {verdict: absent, lacks: "vllm_ascend.core.scheduler_dynamic_batch:SchedulerDynamicBatch"}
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
eplb-unfused-scales: {verdict: absent, lacks: "vllm_ascend.ascend_config:AscendFusionConfig"}
eplb-unquantized: faulty
eplb-unsupported-layout: {verdict: faulty, with: norm-fusion-float-layer}
eplb-variable-missing: {verdict: faulty, with: norm-fusion-float-layer}
ernie-routing-bias: {verdict: fixed, run: 1, with: default}
expert-buffer-too-small: {verdict: absent, lacks: "vllm_ascend.utils:calculate_ep_buffer_size"}
expert-count-uneven: faulty
expert-group-crosses-stages: faulty
expert-routing-rule: faulty
finegrained-tp-uneven-tokens: {verdict: absent, read: it has no finegrained_tp_config}
flashcomm-dense-only: {verdict: fixed, run: 1}
flashcomm1-draft-inputs: {verdict: absent, read: "its drafter does not cut its inputs at all, which is flashcomm1-unadapted"}
flashcomm1-pipeline-shard: {verdict: absent, read: "it has no FlashComm1 across stages at all, which is flashcomm1-unadapted"}
flashcomm1-sums-other-tokens: faulty
flashcomm1-uneven-sizes: faulty
flashlb-warm-up: faulty
format-not-in-release: faulty
fp16-moe-output-scale: {verdict: absent, read: "the block applies the factor, and not its layer's runner"}
full-graph-mla-rotary: {verdict: absent, read: "its only full mode is FULL_DECODE_ONLY, which keeps the buffers"}
full-graph-padding-row: {verdict: absent, lacks: "vllm_ascend.worker.model_runner_v1:NPUModelRunner._pad_query_start_loc_for_fia"}
full-graph-pipeline-output: faulty
full-graph-request-padding: {verdict: absent, read: "its builder pads a decode on the host"}
glm-partial-rotary: {verdict: fixed, run: 1}
glm-pipeline-layers: {verdict: fixed, run: 1, with: default}
gpt-oss-activation: {verdict: absent, read: "it has no attention sinks, so unsupported-model refuses gpt-oss"}
grammar-backend-mixed: faulty
grammar-beside-plain-request: {verdict: absent, read: "its runner has masking code of its own, which passes a list"}
grammar-mask-rows: {verdict: fixed, run: 1}
grammar-never-scheduled: {verdict: absent, lacks: "vllm.v1.core.sched.scheduler:Scheduler._enqueue_waiting_request"}
grammar-paused-request: {verdict: fixed, run: 1}
graph-mode-not-synced: faulty
guidance-drafted-end: faulty
hunyuan-layer-names: faulty
id-reused-within-a-step: faulty
idle-graph-overwrites-cache: {verdict: faulty, with: graph-mode-not-synced}
idle-rank-skips-graph: {verdict: fixed, run: 1}
idle-rank-too-many-requests: {verdict: absent, read: "it has no full graph for a prefill"}
kv-blocks-never-freed: {verdict: fixed, read: a rank that is not read reports at once}
kv-cache-by-layer-name: {verdict: fixed, run: 1}
kv-cache-layout: {verdict: fixed, read: its cache has the scheduler's blocks and is aligned}
kv-decode-prefix-hit: {verdict: fixed, read: it asks only for the tokens that are not cached}
kv-failed-transfer-used: faulty
kv-transfer-ends-early: {verdict: absent, lacks: "vllm_ascend.distributed.mooncake_connector:KVCacheTaskTracker.add_req_to_process"}
kv-from-unpatched-node: {verdict: faulty, with: sliding-window-ignored}
kv-layerwise-mla-ranks: {verdict: faulty, with: "expert-routing-rule,kv-layerwise-short-step"}
kv-layerwise-several-answers: faulty
kv-layerwise-unpatched-prefill: {verdict: faulty, with: sliding-window-ignored}
kv-layerwise-short-step: {verdict: faulty, with: expert-routing-rule}
kv-mtp-layer-left-out: {verdict: absent, read: "its connectors read every cache that is registered"}
kv-prompt-logprobs: faulty
kv-spare-block: {verdict: absent, read: its scheduler keeps no spare block for MTP}
kv-unequal-heads: faulty
llama4-chunked-attention: faulty
lmhead-tp-logits: faulty
logits-processors-ignored: {verdict: fixed, run: 1}
longcat-block: {verdict: absent, read: "This vllm-ascend has no zero experts, so unsupported-model refuses LongCat-Flash"}
lora-embedding-type: faulty
lora-gathered-twice: {verdict: absent, lacks: "vllm.lora.layers.column_parallel_linear:MergedColumnParallelLinearWithLoRA.apply"}
lora-head-rank: {verdict: fixed, run: 1, with: lora-moe-layers}
lora-ignores-experts: {verdict: faulty, with: lora-moe-layers}
lora-in-graphs: faulty
lora-moe-layers: faulty
lora-qkv-wrapper: {verdict: fixed, run: 1}
lora-reaches-all-requests: {verdict: fixed, run: 1, with: default}
lora-with-mla: faulty
mc2-on-one-rank: faulty
mc2-over-a2-limits: faulty
mla-context-ignored: faulty
mla-draft-count-check: {verdict: fixed, read: "the assertion is gone"}
mla-fp16-context: {verdict: absent, read: "its MLA prefill stays in the model's type"}
mla-many-context-chunks: {verdict: absent, read: "its MLA joins each chunk as it reads it"}
mla-pipeline-rotary: {verdict: fixed, run: 1}
mla-plain-rotary: faulty
mla-reorder-sampling: {verdict: fixed, run: 1, with: default}
mla-short-prompt: {verdict: faulty, with: "mtp-draft-step,drafts-not-stored,expert-routing-rule"}
mlapo-over-1024-tokens: {verdict: faulty, with: "mtp-draft-step,drafts-not-stored,expert-routing-rule"}
model-routing-function: faulty
mtp-chunk-next-token: {verdict: absent, lacks: "vllm_ascend.spec_decode.llm_base_proposer:AscendSpecDecodeBaseProposer"}
mtp-draft-step: faulty
mtp-fp16-scale: faulty
mtp-full-graph: {verdict: absent, read: "its drafter replays no full graphs"}
mtp-fused-exchange: {verdict: absent, read: "it has no fused all-to-all"}
mtp-glm-architecture: faulty
mtp-hy3-forgotten: {verdict: absent, lacks: "vllm.model_executor.models.hy_v3_mtp:HYV3MTP"}
mtp-later-drafts: {verdict: absent, read: "its drafter has another loop, which is mtp-draft-step"}
mtp-layer-loading: faulty
mtp-method-name: {verdict: fixed, run: 1, with: default}
mtp-not-in-release: faulty
mtp-routing-bias: {verdict: absent, read: "its drafter builds the layer elsewhere, which is mtp-layer-loading"}
mtp-unfinished-prompt: {verdict: absent, read: "its drafter has another loop, which is mtp-draft-step"}
ngram-draft-mask: {verdict: fixed, run: 1}
ngram-end-of-context: faulty
no-shared-expert: faulty
norm-fusion-float-layer: faulty
parallel-samples-settings: faulty
phimoe-head-bias: faulty
pipeline-absent-residual: {verdict: fixed, run: 1}
pipeline-buffer-too-small: {verdict: absent, read: "its first dummy run is the longest"}
pipeline-chunk-sampled: {verdict: absent, lacks: "vllm.v1.worker.gpu_model_runner:GPUModelRunner._pp_receive_prev_sampled_token_ids_to_input_batch"}
pipeline-empty-cache-group: {verdict: absent, read: "its runner gives a layer with a window the same KV cache as the others"}
pipeline-empty-step: {verdict: fixed, run: 1}
pipeline-graph-stale-input: {verdict: fixed, run: 1}
pipeline-moved-request: {verdict: fixed, run: 1}
pipeline-preempted-token: {verdict: fixed, run: 1, with: default}
pipeline-reply-race: {verdict: fixed, run: 1}
pipeline-unsent-step: {verdict: fixed, run: 1, with: default}
priority-queue-tie: faulty
profile-run-repeats-experts: {verdict: faulty, with: expert-routing-rule}
prompt-logprobs-argument: {verdict: absent, run: 1}
prompt-logprobs-paused: faulty
quantized-generic-layer: {verdict: fixed, run: 1, with: quantized-layer-lookup}
quantized-layer-lookup: faulty
quantized-shared-gate: {verdict: absent, read: "a quantized shared expert takes the same path as one in float"}
qwen3-dp-graph-sizes: {verdict: absent, run: 1}
request-values-unchecked: faulty
routed-output-summed-twice: faulty
routing-bias-rounded: faulty
seed-chunked-prompt: faulty
shared-expert-dp-shards: {verdict: fixed, run: 1, with: default}
shared-expert-tp-sum: faulty
shared-moe-registration: {verdict: fixed, run: 1}
sinks-in-full-graph: {verdict: absent, read: "its attention has no sinks, so gpt-oss is refused"}
sliding-window-ignored: faulty
static-kernel-with-drafts: {verdict: absent, read: "its MoE layer knows no static kernels"}
thinking-budget-ignored: {verdict: absent, lacks: "vllm.config.reasoning:ReasoningConfig"}
top-p-ignores-top-k: faulty
torchair-cache-of-fewer-ranks: faulty
torchair-eager-step: {verdict: faulty, with: expert-routing-rule}
torchair-few-expert-ranks: faulty
torchair-float-factor: {verdict: fixed, read: "its builder indexes the tables, and cuts nothing"}
torchair-missing-drafts: {verdict: faulty, with: mtp-draft-step}
unpermute-negative-index: {verdict: fixed, read: "it takes abs(), which leads to unpermute-undefined-row"}
unpermute-undefined-row: faulty
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-one-expert-a-rank: {verdict: faulty, with: norm-fusion-float-layer}
w8a8-static-scale-type: faulty
w8a8-without-nz: {verdict: fixed, run: 1, with: norm-fusion-float-layer}
window-in-full-graph: faulty
window-one-too-wide: {verdict: absent, read: "it never asks the operator for a band"}
