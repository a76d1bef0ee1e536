id: lora-qkv-wrapper
summary: Lets LoRA wrap the attention's QKV layer, without which hardly a model starts with it.
symptom: >
  With --enable-lora the server stops at start-up, with an AssertionError at isinstance(module,
  BaseLayerWithLoRA).
cause: >
  vllm-ascend has its own classes for linear layers, and tells LoRA of all but this one.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, traits: [lora], except_models: [deepseek_v2, deepseek_v3, kimi_k2]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3044
witnesses:
  - vllm_ascend.lora.utils:refresh_all_lora_classes
since: "0.10.2rc1"
expires:
  release: "0.11.0rc0"
