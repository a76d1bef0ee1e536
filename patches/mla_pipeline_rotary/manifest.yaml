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
variants:
  - releases: ["0.10.0", "0.10.1", "0.10.1.1", "0.10.2"]
    fix: fix.py
    wraps:
      - vllm_ascend.models.deepseek_v2:CustomDeepseekV2Model.__init__
    witnesses:
      - vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.build
since: "0.10.0rc1"
expires:
  sources: ["0.12.0"]
