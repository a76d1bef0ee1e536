id: mla-many-context-chunks
summary: Joins DeepSeek's attention over a long cached context in steps.
symptom: >
  DeepSeek fails in npu_attention_update when many prompts that have a cached context share a step
  with a long one.
cause: >
  The more prompts share a step, the shorter the chunks in which MLA reads their contexts. It joins
  all chunks in one call of an operator that takes 16 at most.
severity: crash
evidence: reported
trigger:
  - {models: [deepseek_v2, deepseek_v3, kimi_k2, glm4_moe_lite], traits: [many-context-chunks]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/19013
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAImpl._compute_prefill_context
expires:
  release: "0.35.0rc1"  # it may not be the first
