id: eplb-unquantized
summary: Makes static and dynamic EPLB and map recording work on bfloat16 and float16 experts.
symptom: >
  The server stops at start-up: with dynamic EPLB or recording on an AttributeError for
  w13_weight_list, and with an expert map on "Eplb supports only w8a8_dynamic quantization".
cause: >
  The adaptor wants per-expert lists that only W8A8 builds. Behind that crash and that refusal, the
  float method drops log2phy, profiles with physical ids for logical ones, and counts no load
  while a map is recorded.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.18", quantized: false, eplb: [static, dynamic, record]}
  - {quantized: false, eplb: [static]}
  - {quantized: false, eplb: [dynamic, record], min_redundant: 1}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5531
  - https://github.com/vllm-project/vllm-ascend/pull/8501
requires: [eplb-all-gather-placement, eplb-redundant-experts]
witnesses:
  - eplb_adaptor.do_update_expert_weight
  - eplb_adaptor.init_expert_param_per_layer
  - moe_layer.forward_impl
  - float_method.__init__
expires:
  # 0.15.0rc1 has all but the profile run's ids.
  release: "0.19.1rc1"
