id: deepseek-fp16-scale
summary: Scales DeepSeek's MoE output as its float16 residual stream expects.
symptom: >
  DeepSeek-V2 or V3 with --dtype float16 answers with garbage, in any layout. bfloat16 is right.
cause: >
  Against overflow, the decoder layer keeps a float16 residual stream divided by
  routed_scaling_factor. vllm-ascend's MoE block adds its output at full scale.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: "<0.11", models: [deepseek_v2, deepseek_v3, kimi_k2], dtypes: [float16],
     traits: [routed-scale]}
  - {models: [deepseek_v2, deepseek_v3, kimi_k2], dtypes: [float16],
     traits: [routed-scale, torchair-model]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2849
witnesses:
  - releases: "<0.11"
    symbols:
      - vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.forward
      - vllm_ascend.models.deepseek_v2:CustomDeepseekV2DecoderLayer.forward
  - releases: ">=0.10.1,<0.12"
    symbols:
      - vllm_ascend.torchair.models.torchair_deepseek_v2:TorchairDeepseekV2MoE.forward
      - vllm_ascend.torchair.models.torchair_deepseek_v2:TorchairDeepseekV2DecoderLayer.forward
expires:
  release: "0.12.0rc1"
