id: mlapo-over-1024-tokens
summary: Keeps decode steps of over 1024 tokens from MLAPO's operator, which refuses them.
symptom: >
  With VLLM_ASCEND_ENABLE_MLAPO=1 the server stops with "bIndex is out of range" once a step decodes
  over 1024 tokens, as 513 requests with one draft each do.
cause: >
  The operator keeps a table with an entry for each number of tokens up to 1024, and nothing checks
  a step against that.
severity: crash
evidence: reproduced
trigger:
  - {variables: [VLLM_ASCEND_ENABLE_MLAPO], quantized: true, traits: [long-decodes],
     models: [deepseek_v2, deepseek_v3, kimi_k2]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5764
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAImpl.forward
  - vllm_ascend.attention.mla_v1:AscendMLAImpl._mla_preprocess
since: "0.11.0rc1"
expires:
  release: "0.14.0rc1"
