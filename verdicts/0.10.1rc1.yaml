# What was found for each patch on vllm-ascend 0.10.1rc1. docs/matrix.md explains the fields.
afmoe-rope-settings: {verdict: absent, lacks: "vllm.model_executor.models.afmoe:AfmoeAttention"}
all-to-all-splits-read-early: faulty
allowed-tokens-leak: faulty
ascend-scheduler-grammar: faulty
ascend-scheduler-last-draft: faulty
ascend-scheduler-long-prompt: {verdict: fixed, read: "it refuses such a step, which is ascend-scheduler-short-step"}
ascend-scheduler-short-step: faulty
async-rejection-counted-twice: {verdict: absent, read: its async scheduling takes no drafts}
async-stale-grammar: faulty
async-token-placeholders: {verdict: absent, lacks: "vllm_ascend.worker.model_runner_v1:AsyncNPUModelRunnerOutput"}
dbrx-experts: faulty
deepseek-fp16-scale: faulty
dots1-shared-expert-scale: {verdict: absent, run: 1}
dp-draft-metrics: faulty
dp-drafts-as-prefill: {verdict: fixed, read: its MoE block follows the flag that the ranks share}
dp-eager-metadata-sync: faulty
dp-idle-rank-step: {verdict: fixed, run: 1, with: dp-eager-metadata-sync}
dp-token-exchange: {verdict: fixed, run: 4}
dp-tp1-result-unset: {verdict: fixed, run: 1}
draft-graph-mode: {verdict: absent, read: it captures no full graphs}
draft-logprobs-misread: {verdict: absent, read: "its rejection sampler returns no log-probabilities"}
draft-never-sampled: {verdict: fixed, read: "It keeps the probability as a number. test_rejection_sampler.py measures the distribution."}
draft-rows-stale: {verdict: absent, read: its MTP drafter keeps no such buffer}
drafts-accepted-too-often: {verdict: absent, lacks: "vllm_ascend.sample.rejection_sampler:rejection_random_sample_block_verify_pytorch"}
drafts-ignore-sampling: faulty
drafts-in-pipeline: faulty
drafts-not-stored: faulty
drafts-of-paused-request: {verdict: absent, read: "It has no drafts under async scheduling, and drafts-not-stored covers the rest."}
drafts-pass-end-of-reasoning: {verdict: faulty, with: "drafts-not-stored,expert-routing-rule,mla-draft-count-check,mtp-draft-step"}
drafts-pass-stop-string: faulty
dynamic-batch-start: {verdict: absent, lacks: "vllm_ascend.core.scheduler_dynamic_batch:SchedulerDynamicBatch"}
eplb-all-gather-placement: {verdict: absent, run: 1, with: default}
eplb-expert-mlp-fallback: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-fused-all-to-all: {verdict: absent, run: 1, with: default}
eplb-idle-rank-maps: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-layer-queued-twice: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-load-on-second-stream: {verdict: absent, lacks: "vllm_ascend.eplb.utils:moe_load_async_stream"}
eplb-map-file: faulty
eplb-map-recording: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-planner-failure: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-policy-failure: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-redundant-experts: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-static-map-ignored: faulty
eplb-unfused-scales: {verdict: absent, lacks: "vllm_ascend.ascend_config:AscendFusionConfig"}
eplb-unquantized: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-unsupported-layout: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
eplb-variable-missing: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
ernie-routing-bias: {verdict: fixed, run: 1, with: default}
expert-buffer-too-small: {verdict: absent, lacks: "vllm_ascend.utils:calculate_ep_buffer_size"}
expert-count-uneven: faulty
expert-group-crosses-stages:
  verdict: faulty
  note: reported by upstream. Its reproducer shows the wrong group, but not the hang, which takes 32
    ranks here
expert-routing-rule: faulty
finegrained-tp-uneven-tokens: {verdict: absent, read: it has no finegrained_tp_config}
flashcomm-dense-only: {verdict: absent, lacks: "vllm_ascend.ops.register_custom_ops:_maybe_pad_and_reduce_impl"}
flashcomm1-draft-inputs: {verdict: absent, lacks: "vllm_ascend.utils:enable_sp"}
flashcomm1-pipeline-shard: {verdict: absent, lacks: "vllm_ascend.utils:enable_sp"}
flashcomm1-sums-other-tokens: {verdict: absent, lacks: "vllm_ascend.utils:enable_sp"}
flashcomm1-uneven-sizes: {verdict: absent, lacks: "vllm_ascend.utils:enable_sp"}
flashlb-warm-up: {verdict: absent, lacks: "vllm_ascend.eplb.eplb_updator:EplbUpdator"}
format-not-in-release: faulty
fp16-moe-output-scale: {verdict: absent, read: "the block applies the factor, and not its layer's runner"}
full-graph-mla-rotary: {verdict: absent, lacks: "vllm_ascend.compilation.acl_graph:update_attn_params"}
full-graph-padding-row: {verdict: absent, lacks: "vllm_ascend.worker.model_runner_v1:NPUModelRunner._pad_query_start_loc_for_fia"}
full-graph-pipeline-output: {verdict: absent, lacks: "vllm_ascend.compilation.acl_graph:update_attn_params"}
full-graph-request-padding: {verdict: absent, lacks: "vllm_ascend.compilation.acl_graph:update_attn_params"}
glm-partial-rotary: {verdict: fixed, run: 1}
glm-pipeline-layers: {verdict: fixed, run: 1, with: default}
gpt-oss-activation: {verdict: absent, read: "it has no attention sinks, so unsupported-model refuses gpt-oss"}
grammar-backend-mixed: faulty
grammar-beside-plain-request: {verdict: absent, read: "its runner has masking code of its own, which passes a list"}
grammar-mask-rows: {verdict: fixed, run: 1}
grammar-never-scheduled: {verdict: absent, lacks: "vllm.v1.core.sched.scheduler:Scheduler._enqueue_waiting_request"}
grammar-paused-request: {verdict: absent, lacks: "vllm.v1.core.sched.scheduler:Scheduler.get_grammar_bitmask"}
graph-mode-not-synced: {verdict: absent, read: it captures no full graphs}
guidance-drafted-end: faulty
hunyuan-layer-names: {verdict: absent, lacks: "vllm_ascend.ops.linear:AscendRowParallelLinear"}
id-reused-within-a-step: faulty
idle-graph-overwrites-cache: {verdict: absent, lacks: "vllm_ascend.compilation.acl_graph:update_attn_params"}
idle-rank-skips-graph: faulty
idle-rank-too-many-requests: {verdict: absent, read: "it has no full graph for a prefill"}
kv-blocks-never-freed: {verdict: faulty, with: "expert-routing-rule,kv-decode-prefix-hit"}
kv-cache-by-layer-name: {verdict: absent, run: 1}
kv-cache-layout: {verdict: fixed, read: its cache has the scheduler's blocks and is aligned}
kv-decode-prefix-hit: faulty
kv-failed-transfer-used: {verdict: faulty, with: kv-decode-prefix-hit}
kv-transfer-ends-early: {verdict: absent, lacks: "vllm_ascend.distributed.mooncake_connector:KVCacheTaskTracker.add_req_to_process"}
kv-from-unpatched-node: {verdict: faulty, with: deepseek-fp16-scale}
kv-layerwise-mla-ranks: {verdict: absent, read: "it has no layerwise connector"}
kv-layerwise-several-answers: {verdict: absent, lacks: "vllm_ascend.distributed.mooncake_layerwise_connector:MooncakeLayerwiseConnector"}
kv-layerwise-unpatched-prefill: {verdict: absent, lacks: "vllm_ascend.distributed.mooncake_layerwise_connector:MooncakeLayerwiseConnector"}
kv-layerwise-short-step: {verdict: absent, read: it has no layerwise connector}
kv-mtp-layer-left-out: {verdict: absent, read: "its connectors read every cache that is registered"}
kv-prompt-logprobs: faulty
kv-spare-block: {verdict: faulty, with: "drafts-ignore-sampling,drafts-not-stored,expert-routing-rule,kv-blocks-never-freed,mtp-draft-step"}
kv-unequal-heads: {verdict: faulty, with: "kv-blocks-never-freed,kv-decode-prefix-hit"}
llama4-chunked-attention: {verdict: absent, run: 1, with: model-routing-function}
lmhead-tp-logits: faulty
logits-processors-ignored: {verdict: fixed, run: 1}
longcat-block: {verdict: absent, read: "This vllm-ascend has no zero experts, so unsupported-model refuses LongCat-Flash"}
lora-embedding-type: faulty
lora-gathered-twice: {verdict: absent, lacks: "vllm.lora.layers.column_parallel_linear:MergedColumnParallelLinearWithLoRA.apply"}
lora-head-rank: faulty
lora-ignores-experts: faulty
lora-in-graphs: faulty
lora-moe-layers: {verdict: absent, run: 1, with: default}
lora-qkv-wrapper: {verdict: absent, run: 1}
lora-reaches-all-requests: {verdict: fixed, run: 1, with: default}
lora-with-mla: {verdict: absent, read: "vLLM has no LoRA for DeepSeek, and says so at start-up"}
mc2-on-one-rank: {verdict: absent, run: 1}
mc2-over-a2-limits: faulty
mla-context-ignored: faulty
mla-draft-count-check: faulty
mla-fp16-context: {verdict: absent, read: "its MLA prefill stays in the model's type"}
mla-many-context-chunks: {verdict: absent, read: "its MLA joins each chunk as it reads it"}
mla-pipeline-rotary: faulty
mla-plain-rotary: faulty
mla-reorder-sampling: faulty
mla-short-prompt: {verdict: absent, read: its MLA decodes only requests of one token}
mlapo-over-1024-tokens: {verdict: absent, lacks: "vllm_ascend.attention.mla_v1:AscendMLAImpl._mla_decode_preprocess"}
model-routing-function: faulty
mtp-chunk-next-token: {verdict: absent, lacks: "vllm_ascend.spec_decode.llm_base_proposer:AscendSpecDecodeBaseProposer"}
mtp-draft-step: faulty
mtp-fp16-scale: faulty
mtp-full-graph: {verdict: absent, read: it captures no full graphs}
mtp-fused-exchange: {verdict: absent, read: it has no fused all-to-all}
mtp-glm-architecture: faulty
mtp-hy3-forgotten: {verdict: absent, lacks: "vllm.model_executor.models.hy_v3_mtp:HYV3MTP"}
mtp-later-drafts: {verdict: absent, read: "its drafter has another loop, which is mtp-draft-step"}
mtp-layer-loading: faulty
mtp-method-name: faulty
mtp-not-in-release: faulty
mtp-routing-bias: {verdict: absent, read: "its drafter builds the layer elsewhere, which is mtp-layer-loading"}
mtp-unfinished-prompt: {verdict: absent, read: "its drafter has another loop, which is mtp-draft-step"}
ngram-draft-mask: faulty
ngram-end-of-context: faulty
no-shared-expert: faulty
norm-fusion-float-layer: {verdict: absent, lacks: "vllm_ascend.ops.layernorm:AscendRMSNorm.next_need_quant_fusion_linear"}
parallel-samples-settings: faulty
phimoe-head-bias: faulty
pipeline-absent-residual: faulty
pipeline-buffer-too-small: {verdict: absent, read: "its first dummy run is the longest"}
pipeline-chunk-sampled: {verdict: absent, lacks: "vllm.v1.worker.gpu_model_runner:GPUModelRunner._pp_receive_prev_sampled_token_ids_to_input_batch"}
pipeline-empty-cache-group: {verdict: absent, read: "its runner gives a layer with a window the same KV cache as the others"}
pipeline-empty-step: {verdict: absent, run: 1}
pipeline-graph-stale-input: {verdict: fixed, run: 1}
pipeline-moved-request: {verdict: fixed, run: 1}
pipeline-preempted-token: {verdict: fixed, run: 1, with: default}
pipeline-reply-race: faulty
pipeline-unsent-step: faulty
priority-queue-tie: faulty
profile-run-repeats-experts: {verdict: absent, read: "its profile run is one prefill, and makes no extra run for MC2"}
prompt-logprobs-argument: {verdict: absent, run: 1}
prompt-logprobs-paused: faulty
quantized-generic-layer: faulty
quantized-layer-lookup: faulty
quantized-shared-gate: {verdict: absent, read: "a quantized shared expert takes the same path as one in float"}
qwen3-dp-graph-sizes: {verdict: absent, run: 1}
request-values-unchecked: faulty
routed-output-summed-twice: faulty
routing-bias-rounded: faulty
seed-chunked-prompt: faulty
shared-expert-dp-shards: faulty
shared-expert-tp-sum: {verdict: absent, run: 2}
shared-moe-registration: {verdict: absent, lacks: "vllm.model_executor.layers.shared_fused_moe.shared_fused_moe:SharedFusedMoE"}
sinks-in-full-graph: {verdict: absent, read: "its attention has no sinks, so gpt-oss is refused"}
sliding-window-ignored: faulty
static-kernel-with-drafts: {verdict: absent, read: "its MoE layer knows no static kernels"}
thinking-budget-ignored: {verdict: absent, lacks: "vllm.config.reasoning:ReasoningConfig"}
top-p-ignores-top-k: {verdict: absent, read: "a step with both limits always takes the operator"}
torchair-cache-of-fewer-ranks: faulty
torchair-eager-step: faulty
torchair-few-expert-ranks: faulty
torchair-float-factor: {verdict: fixed, read: "its builder indexes the tables, and cuts nothing"}
torchair-missing-drafts: {verdict: faulty, with: mtp-draft-step}
unpermute-negative-index: faulty
unpermute-undefined-row: {verdict: absent, read: "it passes row -1, which is unpermute-negative-index"}
unsupported-model: faulty
w8a8-float16-scales: faulty
w8a8-one-expert-a-rank: faulty
w8a8-static-scale-type: faulty
w8a8-without-nz: {verdict: absent, lacks: "vllm_ascend.utils:is_enable_nz"}
window-in-full-graph: {verdict: absent, lacks: "vllm_ascend.compilation.acl_graph:update_attn_params"}
window-one-too-wide: {verdict: absent, read: "it never asks the operator for a band"}
