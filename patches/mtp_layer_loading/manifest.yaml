id: mtp-layer-loading
summary: Loads the MTP layer through vLLM's loader, as the model is loaded.
symptom: >
  On 0.9.2rc1 MTP does not start: KeyError: 'model.embed_tokens.weight'. On later releases a large
  routing bias is rounded in the MTP layer, so fewer drafts are accepted, and the layer is
  DeepSeek's whatever the model.
cause: >
  The drafter builds one fixed class, past the registry and past what routing-bias-rounded and
  quantized-layer-lookup do in the loader. On 0.9.2rc1 that class keeps its embedding in another
  place than the weight's name says.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.10", models: [deepseek_v3], traits: [mtp]}
  - {models: [deepseek_v3], dtypes: [float16, bfloat16], traits: [mtp, large-bias]}
  - {releases: ">=0.10", models: [glm4_moe], traits: [mtp]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1994
witnesses:
  - vllm_ascend.models.deepseek_mtp:CustomDeepSeekMultiTokenPredictor.__init__
  - vllm.model_executor.model_loader.base_loader:BaseModelLoader.load_model
expires:
  no_upstream_fix: true
