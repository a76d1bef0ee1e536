id: torchair-float-factor
summary: Lets TorchAir graphs start where YaRN's factor is written as a float.
symptom: >
  Under TorchAir graphs DeepSeek stops at its start with "slice indices must be integers".
cause: >
  MLA cuts its rotary tables to the length times the factor. transformers' own configuration class
  makes that factor a float, and so does a config.json with 40.0.
severity: crash
evidence: reproduced
trigger:
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], traits: [torchair, rope-scaling]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1890
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAImpl.forward
expires:
  release: "0.10.0rc1"
