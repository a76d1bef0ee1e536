id: lora-ignores-experts
summary: Rejects a LoRA adapter of the routed experts, where it would be applied only in part.
symptom: >
  An adapter for gate_proj, up_proj and down_proj loads, but its weights for the routed experts have
  no effect. With the patch it is rejected as it loads. Other adapters are served.
cause: >
  These releases have no LoRA for experts, and check only the last part of a weight's name. A dense
  MLP or a shared expert has the same names.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {traits: [lora], except_models: [granitemoe, mixtral, phimoe, qwen3_moe]}
upstream: []
requires: [lora-qkv-wrapper]
witnesses:
  - vllm.lora.models:LoRAModel.from_local_checkpoint
  - vllm.model_executor.models.qwen2_moe:Qwen2MoeForCausalLM
since: "0.10.0rc1"
expires:
  release: "0.12.0rc1"
