id: lora-moe-layers
summary: Lets a MoE model start with LoRA, for adapters that leave the router and the experts alone.
symptom: >
  With --enable-lora the server stops at start-up: AssertionError: Module ...gate must be a
  BaseLayerWithLoRA instance, or NameError: name 'TritonExperts' is not defined. On 0.23.0 it stops
  only with expert parallelism or a shared expert.
cause: >
  vLLM wraps every linear layer and the experts. It does not know vllm-ascend's class for the router,
  and its wrapper for experts needs CUDA's kernels.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.23", traits: [lora], except_models: &mla [deepseek_v2, deepseek_v3, kimi_k2]}
  - {traits: [lora], expert_parallel: true, except_models: *mla}
  - {traits: [lora, shared-expert], except_models: *mla}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10977
witnesses:
  - vllm_ascend.utils:register_ascend_customop  # it gives the router a class of its own
  - lora_manager._create_lora_modules
since: "0.11.0rc1"
expires:
  release: "0.24.0rc1"
