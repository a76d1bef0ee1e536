# The order of hooks on one target: the first here is closest to upstream's code, and the last gets
# the call first. A replacement is always innermost. Patches that share a target must be listed, and
# so must a shared module with hooks. scripts/fingerprint checks that.

- unsupported-model
- longcat-block
- eplb-variable-missing
- flashcomm1-uneven-sizes
- profile-run-repeats-experts  # it needs the log2phy that eplb-unquantized hands on

# It needs the log2phy that the next one hands on.
- eplb-all-gather-placement

# These finish or resize a layer, and those below read its size.
- eplb-unquantized
- eplb-redundant-experts
- expert-count-uneven
- eplb-map-file  # it refuses a bad file before the two above read it
- eplb-static-map-ignored

# A layer that has a routing function keeps it, so the model's own comes first.
- model-routing-function
- quantized-generic-layer
- expert-routing-rule
- moe.routing

# The sums over TP ranks. The later ones build on a partial sum, or bypass the shared expert.
- hunyuan-layer-names
- flashcomm1-sums-other-tokens  # it leaves the blocks of the next but one nothing to sum
- shared-expert-tp-sum
- routed-output-summed-twice
- shared-moe-registration
- deepseek-fp16-scale  # it looks for a real shared expert, before the next one fills the gap
- dots1-shared-expert-scale
- no-shared-expert
- ernie-routing-bias
- quantized-shared-gate

# Data and pipeline parallelism.
- moe.dp_counts
- mtp-draft-step  # its idle passes run inside the next ones' idle step
- dp-tp1-result-unset  # it has its own forward pass, which must get the next one's flags
- dp-idle-rank-step
- dp-token-exchange
- pipeline-graph-stale-input
- flashcomm1-pipeline-shard
- pipeline-absent-residual
- pipeline-empty-step
- pipeline-moved-request
- idle-rank-skips-graph
- graph-mode-not-synced

# Full graphs.
- full-graph-padding-row
- idle-graph-overwrites-cache
- idle-rank-too-many-requests
- full-graph-mla-rotary
- sliding-window-ignored
- window-one-too-wide
- window-in-full-graph
- sinks-in-full-graph  # it keeps to its own layers' windows
- full-graph-request-padding

# LoRA. The first two mind different models.
- lora-moe-layers
- lora-with-mla
- lora-in-graphs

# Speculation.
- ngram-draft-mask
- drafts-not-stored
- dp-drafts-as-prefill
- mtp-glm-architecture
- mtp-not-in-release
- mla-context-ignored
- mla-fp16-context
- mla-many-context-chunks
- mla-plain-rotary
- mla-draft-count-check
- mla-short-prompt
- draft-graph-mode
- mtp-later-drafts
- mtp-full-graph
- mtp-fused-exchange
- drafts-in-pipeline
- mtp-unfinished-prompt
- static-kernel-with-drafts

# The choice of communication method.
- mc2-on-one-rank
- mc2-over-a2-limits
- eplb-fused-all-to-all
- dp-eager-metadata-sync
- unpermute-negative-index
- unpermute-undefined-row
- w8a8-one-expert-a-rank
- all-to-all-splits-read-early

# Loading: the model is whole before its bias is widened.
- w8a8-float16-scales
- w8a8-without-nz
- quantized-layer-lookup
- routing-bias-rounded

# Dynamic EPLB.
- eplb.planner_process
- eplb-layer-queued-twice
- eplb-planner-failure
- eplb-map-recording  # it sets the placement that the one above remembers
- eplb-unsupported-layout  # it refuses before any other patch acts on the launch

# Requests. Where these share a target, each minds other fields.
- prompt-logprobs-argument
- prompt-logprobs-paused
- allowed-tokens-leak
- logits-processors-ignored
- seed-chunked-prompt
- mla-reorder-sampling
- ascend-scheduler-grammar
- pipeline-preempted-token
- pipeline-unsent-step

# Upstream's optional switches.
- flashcomm1-draft-inputs
- lmhead-tp-logits
- shared-expert-dp-shards
- flashcomm-dense-only
# Requests under speculation and async scheduling.
- drafts-of-paused-request
- drafts-ignore-sampling
- thinking-budget-ignored  # the one above samples from the logits that it has changed
- drafts-pass-stop-string
- draft-logprobs-misread
- async-token-placeholders
- ascend-scheduler-last-draft

# Under TorchAir. They wrap what other patches have finished.
- kv-cache-by-layer-name
- kv-layerwise-mla-ranks
- kv-layerwise-short-step
- draft-rows-stale
- mla-pipeline-rotary
- torchair-eager-step
- torchair-few-expert-ranks
- torchair-float-factor
- torchair-missing-drafts

# Between a prefill node and a decode node.
- kv-cache-layout
- kv-spare-block
- kv-decode-prefix-hit
- kv-failed-transfer-used
- kv-unequal-heads
- kv-from-unpatched-node
- kv-layerwise-unpatched-prefill
- kv-prompt-logprobs
- kv-layerwise-several-answers

- request-values-unchecked
- ascend-scheduler-long-prompt
