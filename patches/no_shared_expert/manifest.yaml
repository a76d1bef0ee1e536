id: no-shared-expert
summary: Runs a model that was configured without its shared expert.
symptom: >
  The server stops at start-up: TypeError: 'NoneType' object is not callable, AttributeError: ...
  'all_reduce_merge', UnboundLocalError: ... 'shared_output', or for ERNIE-4.5-300B, ValueError:
  Following weights were not initialized from checkpoint.
cause: >
  The block, or on 0.12.0rc1 the layer, takes a shared expert for granted.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.13", without: [shared-expert], models: [dots1]}
  - {releases: "<0.13,!=0.11.0", without: [shared-expert], models: [deepseek_v2, deepseek_v3, kimi_k2]}
  - {traits: [torchair-model, mla], without: [shared-expert]}
  - {releases: "<0.10.1", without: [shared-expert], models: [ernie4_5_moe]}
  - {releases: ">=0.10,!=0.10.2", without: [shared-expert], models: [glm4_moe]}
  - {releases: "==0.12.0", without: [shared-expert], models: [deepseek_v32, ernie4_5_moe]}
  - {releases: ">=0.12", without: [shared-expert], models: [afmoe, bailing_moe, hunyuan_v1_moe,
     qwen2_moe, qwen3_next]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2849
  - https://github.com/vllm-project/vllm-ascend/pull/6335
witnesses:
  - vllm.model_executor.models.dots1:Dots1MoE.forward
  - releases: "<0.11"
    symbols:
      - vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.forward
  - releases: ">=0.10"
    symbols:
      - vllm.model_executor.models.glm4_moe:Glm4MoE.forward
  - releases: ">=0.12"
    symbols:
      - vllm.model_executor.models.deepseek_v2:DeepseekV2MoE.forward
      - vllm.model_executor.models.ernie45_moe:Ernie4_5_MoeMoE.forward
      - vllm.model_executor.models.openpangu:OpenPanguMoE.forward
      - vllm.model_executor.models.qwen2_moe:Qwen2MoeSparseMoeBlock.forward
      - moe_layer.forward
expires:
  release: "0.23.0"  # it may not be the first
