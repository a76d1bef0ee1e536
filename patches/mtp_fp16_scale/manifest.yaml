id: mtp-fp16-scale
summary: Scales the residual of DeepSeek's MTP layer as its float16 decoder layer expects.
symptom: >
  With --dtype float16, DeepSeek's MTP layer drafts from wrong logits. The answers stay right, but
  fewer drafts are accepted. bfloat16 is right.
cause: >
  Against overflow, a float16 decoder layer divides what it adds to the residual by
  routed_scaling_factor. Only layer 0 divides the residual too, and the MTP layer starts its own.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {models: [deepseek_v3], dtypes: [float16], traits: [mtp, routed-scale]}
upstream: []
requires: [deepseek-fp16-scale, mtp-draft-step]
witnesses:
  - releases: "<0.11"
    symbols:
      - vllm_ascend.models.deepseek_mtp:CustomDeepSeekMultiTokenPredictorLayer.forward
      - vllm_ascend.models.deepseek_v2:CustomDeepseekV2DecoderLayer.forward
  - releases: ">=0.11"
    symbols:
      - vllm.model_executor.models.deepseek_mtp:DeepSeekMultiTokenPredictorLayer.forward
      - vllm.model_executor.models.deepseek_v2:DeepseekV2DecoderLayer.forward
expires:
  no_upstream_fix: true
