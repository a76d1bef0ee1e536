id: quantized-layer-lookup
summary: Finds each layer of any MoE model in quant_model_description.json.
symptom: >
  A quantized model stops at start-up: KeyError: 'model.layers.0.mlp.experts.weight', or KeyError:
  '.weight'.
cause: >
  The description lists the checkpoint's tensors. vllm-ascend can match them with vLLM's fused
  layers only for the few models that it has a table for, and not where vLLM builds a layer without
  its name.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.11", quantized: true, except_models:
     [deepseek_v2, deepseek_v3, kimi_k2, qwen3_moe]}
  - {releases: "==0.11.0", quantized: true, except_models: [deepseek_v2, deepseek_v3,
     deepseek_v32, glm4_moe, kimi_k2, mixtral, qwen2_moe, qwen3_moe, qwen3_next]}
  - {releases: "==0.12.0", quantized: true, except_models: [deepseek_v2, deepseek_v3,
     deepseek_v32, glm4_moe, kimi_k2, qwen3_moe, qwen3_next]}
  - {releases: ">=0.13", quantized: true, except_models: [deepseek_v2, deepseek_v3, deepseek_v32,
     glm4_moe, kimi_k2, longcat_flash, minimax_m2, pangu_ultra_moe, qwen3_moe, qwen3_next]}
upstream: []
witnesses:
  - quant_config.is_layer_skipped_ascend
expires:
  no_upstream_fix: true
