id: mla-fp16-context
summary: Lets DeepSeek in float16 read a prompt's cached context.
symptom: >
  DeepSeek with --dtype float16 fails in npu_paged_cache_load at the first prompt that is split into
  chunks, or that hits the prefix cache.
cause: >
  MLA's prefill converts its queries to bfloat16, which the attention operator needs. For a cached
  context it then makes a bfloat16 buffer for the float16 cache, and leaves the keys in float16.
severity: crash
evidence: reproduced
trigger:
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], dtypes: [float16]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5704
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAImpl._forward_prefill
expires:
  no_upstream_fix: true
