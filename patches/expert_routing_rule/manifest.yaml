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
  leaves to its layer; on 0.23 the first applies it twice.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: "<0.12", traits: [routing-bias,
     limited-groups], without: [256-experts]}
  - {releases: "<0.10.1", traits: [routing-bias, limited-groups], without: [custom-layer],
     quantized: false}
  - {releases: ">=0.10.1,<0.12", traits: [routing-bias], without: [groups]}
  - {releases: "<0.10.1", traits: [256-experts, custom-layer], without: [routes-like-v3]}
  - {releases: "<0.10.1", traits: [256-experts], without: [routes-like-v3], quantized:
     true}
  - {releases: ">=0.10.1,<0.12", traits: [256-experts], without: [routes-like-v3]}
  - {releases: "==0.11.0", traits: [torchair-model], without: [routes-like-v3]}
  - {releases: "==0.11.0", traits: [torchair-model, small-groups]}
  - {releases: "==0.11.0", traits: [routing-bias, limited-groups], eplb: [static]}
  - {releases: ">=0.12", traits: [limited-groups], without: [routing-bias, odd-groups]}
  - {releases: ">=0.12", traits: [odd-groups, limited-groups, routing-bias]}
  - {releases: "==0.12.0", traits: [sigmoid], without: [normalised]}
  - {releases: "==0.12.0", traits: [small-groups]}
  - {releases: "==0.12.0", models: [afmoe]}
  - {releases: ">=0.13", traits: [sigmoid, limited-groups, routing-bias], without: [normalised]}
  - {releases: ">=0.13", traits: [sigmoid, routing-bias], without: [normalised, groups]}
  - {releases: ">=0.13,<0.18", models: [afmoe], quantized: true}
  - {releases: ">=0.23", traits: [sigmoid, routed-scale], without: [normalised]}
  - {releases: ">=0.23", traits: [odd-groups, routed-scale]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2958
  - https://github.com/vllm-project/vllm-ascend/pull/5579
  - https://github.com/vllm-project/vllm-ascend/pull/3833
  - https://github.com/vllm-project/vllm-ascend/pull/9036
witnesses:
  - expert_selection:select_experts
  - releases: "<0.10.1"
    symbols:
      - expert_selection:native_grouped_topk
      - w8a8_method.apply
  - releases: ">=0.10.1"
    symbols:
      - expert_selection:_native_grouped_topk
      - expert_selection:_native_select_experts
      - expert_selection:_select_experts_with_fusion_ops
  - releases: ">=0.11"
    symbols:
      - moe_layer.forward_impl
  - releases: ">=0.12"
    symbols:
      - expert_selection:check_npu_moe_gating_top_k
expires:
  no_upstream_fix: true
