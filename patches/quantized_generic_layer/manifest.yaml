id: quantized-generic-layer
summary: Makes a quantized model's experts leave communication to vLLM's own MoE layer.
symptom: >
  W8A8 GLM-4.5, Qwen-MoE and all others but DeepSeek answer with garbage under expert or data
  parallelism, or stop while a graph is captured. A MoE layer that was left in float stops them at
  start-up.
cause: >
  The quantized methods were written for vllm-ascend's own layer. They communicate by
  themselves and return a complete result, which the layer around them takes for a partial one and
  sums. On 0.10.1rc1 the all-gather of graph mode does not quantize its rows.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {without: [custom-layer], traits: [float-moe-layer]}
  - {releases: "<0.10", quantized: true, without: [custom-layer], min_pp: 2}
  - {releases: "<0.10", quantized: true, without: [custom-layer], min_dp: 2, eager: false}
  - {releases: "<0.10", quantized: true, without: [custom-layer], min_dp: 2, expert_parallel: false}
  - {releases: "<0.10", quantized: true, without: [custom-layer], expert_parallel: true, min_tp: 2}
  - {releases: ">=0.10,<0.10.2", quantized: true, without: [custom-layer],
     expert_parallel: true, min_ranks: 2}
  - {releases: ">=0.10.1,<0.10.2", quantized: true, without: [custom-layer], eager: false}
  - {releases: ">=0.10.2", soc: a2, quantized: true, without: [custom-layer], expert_parallel: true,
     min_ranks: 2, eager: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2791
  - https://github.com/vllm-project/vllm-ascend/pull/2453
  - https://github.com/vllm-project/vllm-ascend/pull/2706
requires: [dp-token-exchange, quantized-layer-lookup]
witnesses:
  - w8a8_method.apply
  - moe_layer.forward_impl
  - quantized_method.apply
  - releases: "<0.10.1"
    symbols:
      - vllm_ascend.quantization.w8a8_dynamic:apply_mlp
      - vllm_ascend.quantization.w8a8_dynamic:fused_experts
  - releases: "==0.10.1"
    symbols:
      - vllm_ascend.ops.common_fused_moe:fused_experts
expires:
  release: "0.11.0rc0"
