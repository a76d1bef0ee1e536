id: fp16-moe-output-scale
summary: Scales DeepSeek's MoE output as its float16 residual stream expects, on 0.23.
symptom: >
  DeepSeek-V2, V3 or Kimi-K2 with --dtype float16 answers with garbage, in any layout. bfloat16 is
  right.
cause: >
  Against overflow, the decoder layer keeps a float16 residual stream divided by
  routed_scaling_factor, and vLLM's MoE runner scales its output to match. AscendFusedMoE builds its
  runner without the factor, and puts it into the routing weights.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {models: [axk1, deepseek_v2, deepseek_v3, deepseek_v32, kimi_k2, pangu_ultra_moe],
     dtypes: [float16], traits: [routed-scale]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2849
witnesses:
  - moe_layer.__init__
  - releases: ">=0.23"
    symbols:
      - vllm.model_executor.layers.fused_moe.runner.moe_runner:MoERunner._maybe_apply_routed_scale_to_output
expires:
  release: "0.35.0rc1"  # it may not be the first
