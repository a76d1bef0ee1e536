id: mla-plain-rotary
summary: Lets a DeepSeek-style model without rope_scaling, such as Moonlight, answer.
symptom: >
  The engine dies at its first request: AttributeError: 'AscendRotaryEmbedding' object has no
  attribute 'cos_cached', or TypeError: rope_forward_oot() got an unexpected keyword argument
  'max_seq_len'.
cause: >
  MLA takes every model's rotary embedding for YaRN's.
severity: crash
evidence: reproduced
trigger:
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], without: [rope-scaling]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5516
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.build
  - vllm_ascend.attention.mla_v1:AscendMLAImpl.forward
expires:
  release: "0.13.0rc2"
