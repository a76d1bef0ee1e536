id: expert-routing-rule
summary: Chooses and weighs experts by the model's own rule.
symptom: >
  Answers are fluent but worse than the model's, or garbage, in any layout. It hits DeepSeek-V2,
  ERNIE 4.5, AFMoE, and DeepSeek-V3 or GLM with expert groups. Some shapes stop in
  npu_moe_gating_top_k instead.
cause: >
  vllm-ascend has a router in torch and a fused one, and each knows only some rules. The first ranks
  a group by its best expert even with a bias, and drops the bias where there are no groups. The
  second always ranks by the best two and always normalises sigmoid weights, and before 0.12.0rc1 it
  takes any model with 256 experts for DeepSeek-V3. Neither applies a scaling factor that a block
  leaves to its layer.
severity: wrong-output
evidence: reproduced
trigger:
  - {releases: ["0.9.2", "0.10.0", "0.10.1", "0.10.1.1", "0.10.2"], traits: [routing-bias,
     limited-groups], without: [256-experts]}
  - {releases: ["0.9.2", "0.10.0"], traits: [routing-bias, limited-groups], without: [custom-layer],
     quantized: false}
  - {releases: ["0.10.1", "0.10.1.1", "0.10.2"], traits: [routing-bias], without: [groups]}
  - {releases: ["0.9.2", "0.10.0"], traits: [256-experts, custom-layer], without: [routes-like-v3]}
  - {releases: ["0.9.2", "0.10.0"], traits: [256-experts], without: [routes-like-v3], quantized:
     true}
  - {releases: ["0.10.1", "0.10.1.1", "0.10.2"], traits: [256-experts], without: [routes-like-v3]}
  - {releases: ["0.12.0"], traits: [limited-groups], without: [routing-bias, odd-groups]}
  - {releases: ["0.12.0"], traits: [sigmoid], without: [normalised]}
  - {releases: ["0.12.0"], traits: [odd-groups, limited-groups, routing-bias]}
  - {releases: ["0.12.0"], traits: [small-groups]}
  - {releases: ["0.12.0"], models: [afmoe]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2958
  - https://github.com/vllm-project/vllm-ascend/pull/5579
  - https://github.com/vllm-project/vllm-ascend/pull/3833
  - https://github.com/vllm-project/vllm-ascend/pull/9036
variants:
  - releases: ["0.9.2", "0.10.0"]
    fix: fix_0_9_2.py
    wraps:
      - vllm.model_executor.layers.fused_moe.layer:FusedMoE.__init__
      - vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.fused_moe:AscendUnquantizedFusedMoEMethod.apply
      - vllm_ascend.quantization.quant_config:AscendFusedMoEMethod.apply
    witnesses:
      - vllm_ascend.ops.fused_moe:select_experts
      - vllm_ascend.ops.fused_moe:native_grouped_topk
      - vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod.apply
  - releases: ["0.10.1", "0.10.1.1"]
    fix: fix_0_10_1.py
    wraps:
      - vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.layers.experts_selector:select_experts
    witnesses:
      - vllm_ascend.ops.layers.experts_selector:_native_grouped_topk
      - vllm_ascend.ops.layers.experts_selector:_native_select_experts
      - vllm_ascend.ops.layers.experts_selector:_select_experts_with_fusion_ops
  - releases: ["0.10.2"]
    fix: fix_0_10_2.py
    wraps:
      - vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.moe.experts_selector:select_experts
    witnesses:
      - vllm_ascend.ops.moe.experts_selector:_native_grouped_topk
      - vllm_ascend.ops.moe.experts_selector:_native_select_experts
      - vllm_ascend.ops.moe.experts_selector:_select_experts_with_fusion_ops
  - releases: ["0.12.0"]
    fix: fix_0_12_0.py
    wraps:
      - vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__
    witnesses:
      - vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.forward_impl
      - vllm_ascend.ops.fused_moe.experts_selector:select_experts
      - vllm_ascend.ops.fused_moe.experts_selector:check_npu_moe_gating_top_k
      - vllm_ascend.ops.fused_moe.experts_selector:_native_grouped_topk
      - vllm_ascend.ops.fused_moe.experts_selector:_native_select_experts
      - vllm_ascend.ops.fused_moe.experts_selector:_select_experts_with_fusion_ops
expires:
  no_upstream_fix: true
