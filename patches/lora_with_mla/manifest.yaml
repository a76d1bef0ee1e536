id: lora-with-mla
summary: Lets DeepSeek start with LoRA, for adapters of its dense MLPs and shared experts.
symptom: >
  With --enable-lora, DeepSeek stops at start-up, as with an AssertionError. With the patch, an adapter
  that has weights for attention is rejected as it loads: "expected target modules". Merge such an
  adapter into the checkpoint.
cause: >
  vLLM wraps every linear layer, and has no wrapper for some of DeepSeek's. MLA would bypass the
  others: it keeps its own references to its projections, and folds kv_b_proj into its queries.
severity: crash
evidence: reproduced
trigger:
  - {traits: [lora], models: [deepseek_v2, deepseek_v3, kimi_k2]}
upstream: []
requires: [lora-moe-layers, lora-ignores-experts]
witnesses:
  - vllm.model_executor.models.deepseek_v2:DeepseekV2ForCausalLM
  - lora_manager._create_lora_modules
since: "0.10.2rc1"
expires:
  no_upstream_fix: true
