id: mla-pipeline-rotary
summary: Lets DeepSeek's later pipeline stages find their rotary tables.
symptom: >
  With --pipeline-parallel-size above 1, DeepSeek stops at its first request: AttributeError:
  'PPMissingLayer' object has no attribute 'self_attn'.
cause: >
  MLA's metadata builder reads the tables from layer 0, which only the first stage holds.
severity: crash
evidence: reproduced
trigger:
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], min_pp: 2}
upstream: []
requires: [pipeline-empty-step]
since: "0.10.0rc1"
expires:
  release: "0.12.0rc1"
