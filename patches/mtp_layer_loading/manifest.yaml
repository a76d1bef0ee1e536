id: mtp-layer-loading
summary: Loads the MTP layer through vLLM's loader, as the model is loaded.
symptom: >
  A large routing bias is rounded in the MTP layer, so fewer drafts are accepted. The layer is also
  DeepSeek's, whatever the model.
cause: >
  The drafter builds one fixed class, past the registry and past what routing-bias-rounded and
  quantized-layer-lookup do in the loader.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {models: [deepseek_v3], dtypes: [float16, bfloat16], traits: [mtp, large-bias]}
  - {releases: ">=0.10", models: [glm4_moe], traits: [mtp]}
upstream: []
requires: [mtp-draft-step, routing-bias-rounded]
witnesses:
  - releases: "<0.11"
    symbols:
      - vllm_ascend.models.deepseek_mtp:CustomDeepSeekMTP.__init__
  - vllm.model_executor.model_loader.base_loader:BaseModelLoader.load_model
expires:
  release: "0.12.0rc1"
