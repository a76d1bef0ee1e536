# What was found for each patch on vllm-ascend 0.13.0. docs/matrix.md explains the fields.
afmoe-rope-settings: {verdict: fixed, run: 1, with: default}
all-to-all-splits-read-early: {verdict: fixed, run: 1}
allowed-tokens-leak: faulty
ascend-scheduler-grammar: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
ascend-scheduler-last-draft: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
ascend-scheduler-long-prompt: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
ascend-scheduler-short-step: {verdict: fixed, lacks: "vllm_ascend.core.scheduler:AscendScheduler"}
async-rejection-counted-twice: {verdict: faulty, with: mtp-later-drafts}
async-stale-grammar: {verdict: fixed, run: 1, with: grammar-beside-plain-request}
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
draft-graph-mode: faulty
draft-logprobs-misread: {verdict: absent, read: "its rejection sampler returns the rows that the runner expects"}
draft-never-sampled: {verdict: fixed, read: "it draws the substitute from a copy"}
draft-rows-stale: {verdict: absent, read: its MTP drafter keeps no such buffer}
drafts-accepted-too-often: faulty
drafts-ignore-sampling: faulty
drafts-in-pipeline: faulty
drafts-not-stored: {verdict: absent, read: "it has vLLM's own batch update, where that is drafts-of-paused-request"}
drafts-of-paused-request: faulty
drafts-pass-end-of-reasoning: {verdict: faulty, with: "grammar-beside-plain-request,mtp-later-drafts,mtp-unfinished-prompt"}
drafts-pass-stop-string: faulty
dynamic-batch-start: {verdict: absent, read: "its vLLM passes no hash_block_size"}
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
eplb-static-map-ignored: {verdict: fixed, run: 3, with: eplb-map-file}
eplb-unfused-scales: {verdict: absent, lacks: "vllm_ascend.ascend_config:AscendFusionConfig"}
eplb-unquantized: faulty
eplb-unsupported-layout: faulty
eplb-variable-missing: faulty
ernie-routing-bias: {verdict: fixed, run: 1, with: default}
expert-buffer-too-small: {verdict: fixed, lacks: "vllm_ascend.utils:calculate_ep_buffer_size"}
expert-count-uneven: faulty
expert-group-crosses-stages: {verdict: faulty, with: pipeline-buffer-too-small}
expert-routing-rule: faulty
finegrained-tp-uneven-tokens: {verdict: absent, run: 1, with: default}
flashcomm-dense-only: {verdict: fixed, run: 1}
flashcomm1-draft-inputs: faulty
flashcomm1-pipeline-shard: faulty
flashcomm1-sums-other-tokens: faulty
flashcomm1-uneven-sizes: faulty
flashlb-warm-up: {verdict: fixed, read: "it calls the function"}
format-not-in-release: faulty
fp16-moe-output-scale: {verdict: absent, read: "the block applies the factor, and not its layer's runner"}
full-graph-mla-rotary: {verdict: fixed, run: 1}
full-graph-padding-row: {verdict: absent, lacks: "vllm_ascend.worker.model_runner_v1:NPUModelRunner._pad_query_start_loc_for_fia"}
full-graph-pipeline-output: {verdict: fixed, run: 1}
full-graph-request-padding: {verdict: fixed, run: 1}
glm-partial-rotary: {verdict: fixed, run: 1}
glm-pipeline-layers: {verdict: fixed, run: 1, with: default}
gpt-oss-activation: {verdict: absent, read: "it has no attention sinks, so unsupported-model refuses gpt-oss"}
grammar-backend-mixed: faulty
grammar-beside-plain-request: faulty
grammar-mask-rows: {verdict: fixed, run: 1, with: grammar-beside-plain-request}
grammar-never-scheduled: {verdict: absent, lacks: "vllm.v1.core.sched.scheduler:Scheduler._enqueue_waiting_request"}
grammar-paused-request: {verdict: fixed, read: "its runner skips the masks of requests that are not in the batch"}
graph-mode-not-synced: {verdict: fixed, run: 1}
guidance-drafted-end: {verdict: fixed, read: "Its rollback revives the grammar, and counts an end that was not consumed."}
hunyuan-layer-names: {verdict: fixed, run: 1}
id-reused-within-a-step: faulty
idle-graph-overwrites-cache: faulty
idle-rank-skips-graph: {verdict: fixed, run: 1}
idle-rank-too-many-requests: faulty
kv-blocks-never-freed: {verdict: fixed, read: a rank that is not read reports at once}
kv-cache-by-layer-name: {verdict: fixed, run: 1}
kv-cache-layout: {verdict: fixed, read: its cache has the scheduler's blocks}
kv-decode-prefix-hit: {verdict: fixed, read: it asks only for the tokens that are not cached}
kv-failed-transfer-used: faulty
kv-transfer-ends-early: faulty
kv-from-unpatched-node: {verdict: faulty, with: sliding-window-ignored}
kv-layerwise-mla-ranks: {verdict: fixed, read: "each decode rank is given its prefill ranks"}
kv-layerwise-several-answers: faulty
kv-layerwise-unpatched-prefill: {verdict: faulty, with: sliding-window-ignored}
kv-layerwise-short-step: faulty
kv-mtp-layer-left-out: {verdict: fixed, read: "the last stage gets the MTP layer"}
kv-prompt-logprobs: faulty
kv-spare-block: {verdict: faulty, with: mtp-unfinished-prompt}
kv-unequal-heads: {verdict: fixed, read: "it has no LLMDataDist, and Mooncake gathers the heads"}
llama4-chunked-attention: faulty
lmhead-tp-logits: faulty
logits-processors-ignored: {verdict: fixed, run: 1}
longcat-block: faulty
lora-embedding-type: {verdict: fixed, run: 1, with: default}
lora-gathered-twice: {verdict: absent, lacks: "vllm.lora.layers.column_parallel_linear:MergedColumnParallelLinearWithLoRA.apply"}
lora-head-rank: {verdict: fixed, run: 1, with: lora-moe-layers}
lora-ignores-experts: {verdict: fixed, read: "vLLM checks the names of experts' weights apart from the others"}
lora-in-graphs: faulty
lora-moe-layers: faulty
lora-qkv-wrapper: {verdict: fixed, run: 1}
lora-reaches-all-requests: faulty
lora-with-mla: faulty
mc2-on-one-rank: {verdict: fixed, run: 1}
mc2-over-a2-limits: faulty
mla-context-ignored: faulty
mla-draft-count-check: {verdict: fixed, read: "the assertion is gone"}
mla-fp16-context: {verdict: absent, read: "its MLA prefill stays in the model's type"}
mla-many-context-chunks: {verdict: absent, read: "its MLA joins each chunk as it reads it"}
mla-pipeline-rotary: {verdict: fixed, run: 1}
mla-plain-rotary: {verdict: fixed, run: 1}
mla-reorder-sampling: {verdict: fixed, run: 1, with: default}
mla-short-prompt: faulty
mlapo-over-1024-tokens: {verdict: fixed, run: 1}
model-routing-function: faulty
mtp-chunk-next-token: {verdict: absent, lacks: "vllm_ascend.spec_decode.llm_base_proposer:AscendSpecDecodeBaseProposer"}
mtp-draft-step: {verdict: fixed, read: "its drafter is written anew, on the padded batch and with metadata for each draft"}
mtp-fp16-scale: faulty
mtp-full-graph: faulty
mtp-fused-exchange: {verdict: fixed, read: "the drafter's pass does not take dispatch_ffn_combine"}
mtp-glm-architecture: {verdict: fixed, run: 1, with: default}
mtp-hy3-forgotten: {verdict: absent, lacks: "vllm.model_executor.models.hy_v3_mtp:HYV3MTP"}
mtp-later-drafts: faulty
mtp-layer-loading: {verdict: fixed, lacks: "vllm_ascend.models.deepseek_mtp:CustomDeepSeekMTP"}
mtp-method-name: {verdict: fixed, read: "its vLLM takes every MTP method for mtp"}
mtp-not-in-release: faulty
mtp-routing-bias: {verdict: fixed, run: 1, with: default}
mtp-unfinished-prompt: faulty
ngram-draft-mask: {verdict: fixed, run: 1}
ngram-end-of-context: faulty
no-shared-expert: faulty
norm-fusion-float-layer: {verdict: fixed, run: 1}
parallel-samples-settings: {verdict: fixed, run: 1}
phimoe-head-bias: faulty
pipeline-absent-residual: faulty
pipeline-buffer-too-small: faulty
pipeline-chunk-sampled: {verdict: absent, lacks: "vllm.v1.worker.gpu_model_runner:GPUModelRunner._pp_receive_prev_sampled_token_ids_to_input_batch"}
pipeline-empty-cache-group: {verdict: absent, read: "its runner gives a layer with a window the same KV cache as the others"}
pipeline-empty-step: {verdict: fixed, run: 1}
pipeline-graph-stale-input: {verdict: fixed, run: 1}
pipeline-moved-request: {verdict: fixed, run: 1}
pipeline-preempted-token: {verdict: fixed, run: 1, with: default}
pipeline-reply-race: {verdict: fixed, run: 1}
pipeline-unsent-step: {verdict: fixed, run: 1, with: default}
priority-queue-tie: {verdict: fixed, run: 1}
profile-run-repeats-experts: {verdict: fixed, read: "it draws without repeats"}
prompt-logprobs-argument: {verdict: fixed, run: 1}
prompt-logprobs-paused: faulty
quantized-generic-layer: {verdict: fixed, run: 1, with: quantized-layer-lookup}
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
sinks-in-full-graph: {verdict: absent, read: "its attention has no sinks, so gpt-oss is refused"}
sliding-window-ignored: faulty
static-kernel-with-drafts: {verdict: absent, read: "its MoE layer knows no static kernels"}
thinking-budget-ignored: {verdict: absent, lacks: "vllm.config.reasoning:ReasoningConfig"}
top-p-ignores-top-k: faulty
torchair-cache-of-fewer-ranks: {verdict: fixed, read: it has dropped the TorchAir runner}
torchair-eager-step: {verdict: fixed, read: it has dropped the TorchAir runner}
torchair-few-expert-ranks: {verdict: fixed, read: it has dropped the TorchAir runner}
torchair-float-factor: {verdict: fixed, read: it has dropped the TorchAir runner}
torchair-missing-drafts: {verdict: fixed, read: it has dropped the TorchAir runner}
unpermute-negative-index: {verdict: fixed, read: "it takes abs(), which leads to unpermute-undefined-row"}
unpermute-undefined-row: faulty
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-one-expert-a-rank: {verdict: fixed, run: 2, with: default}
w8a8-static-scale-type: faulty
w8a8-without-nz: {verdict: fixed, read: "it converts W8A8 experts whatever the switch says"}
window-in-full-graph: faulty
window-one-too-wide: {verdict: absent, read: "it never asks the operator for a band"}
