id: mla-context-ignored
summary: Makes DeepSeek attend to cached tokens where prompts are not chunked.
symptom: >
  DeepSeek answers as if it had not seen the part of a prompt that the prefix cache holds. Before
  0.12.0rc1 it takes chunked_prefill_for_mla and vllm-ascend's own scheduler, and then speculation
  gives garbage too. On 0.12.0rc1 it takes --no-enable-chunked-prefill.
cause: >
  The ring operator attends to the step's own tokens, and then to the context that the metadata
  describes. The builder describes one only under chunked prefill.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: "<0.11", models: [deepseek_v2, deepseek_v3, kimi_k2],
     traits: [ascend-scheduler, ring-mla]}
  - {releases: "==0.11.0", models: [deepseek_v2, deepseek_v3, kimi_k2], traits: [ascend-scheduler]}
  - {releases: ">=0.12", models: [deepseek_v2, deepseek_v3, kimi_k2], traits: [whole-prompts]}
upstream: []
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.build
  - vllm_ascend.attention.mla_v1:AscendMLAImpl._compute_prefill_context
expires:
  no_upstream_fix: true
