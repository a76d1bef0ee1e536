id: shared-expert-dp-shards
summary: Makes all parts of shared-expert DP cut a step's tokens alike.
symptom: >
  With enable_shared_expert_dp, DeepSeek on vllm-ascend 0.10.2rc1 stops at its first request with
  "'dict' object has no attribute 'num_actual_tokens'". From 16 ranks on, DeepSeek on 0.10.1rc1 and
  eager Qwen3-MoE give MC2 batches that differ between ranks, or from its mask.
cause: >
  The last layer takes the metadata of all layers for its own. Attention scatters only the real
  tokens, while the residual is cut with the DP ranks' padding. And with this switch the MoE layer
  neither pads nor cuts its input, although MC2 needs both and Qwen3-MoE has done neither.
severity: crash
evidence: reproduced
trigger:
  - {releases: ">=0.10.2", expert_parallel: true, min_tp: 2, traits: [shared-expert-dp],
     models: &deepseek [deepseek_v2, deepseek_v3, kimi_k2]}
  - {expert_parallel: true, min_ranks: 16, traits: [shared-expert-dp, custom-layer]}
  - {expert_parallel: true, min_tp: 2, min_dp: 2, traits: [shared-expert-dp, several-drafts],
     models: *deepseek}
requires: [dp-eager-metadata-sync]
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2964
witnesses:
  - custom_layer.forward
since: "0.10.1rc1"
expires:
  release: "0.11.0rc0"
