id: eplb-static-map-ignored
summary: Sends tokens to where an expert map has put their experts, under every communication method.
symptom: >
  With expert_map_path, DeepSeek and eager Qwen3-MoE answer with garbage, or crash if the map has
  redundant experts. Float models always do. W8A8 models do under
  VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP and, on vLLM 0.10.1 and 0.10.2, from 16 ranks on.
cause: >
  Weights are loaded where the map says, but tokens go where the experts would be without it. The
  float method drops log2phy, all-gather never reads it, and neither does MC2 from 0.10.1rc1 on.
  The same paths count logical experts where they need slots.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {eplb: [static], expert_parallel: true, quantized: false}
  - {eplb: [static], expert_parallel: true, variables: [VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP]}
  - {eplb: [static], expert_parallel: true, min_ranks: 16,
     releases: ">=0.10.1"}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4150
  - https://github.com/vllm-project/vllm-ascend/pull/5531
  - https://github.com/vllm-project/vllm-ascend/pull/5933
witnesses:
  # They pass logical ids and the layer's own expert_map, by keyword.
  - custom_layer.forward
  - w8a8_method.apply
expires:
  # It fixes MC2 and refuses float weights. Its all-gather is left to eplb-all-gather-placement.
  release: "0.12.0rc1"
