# The index by vLLM release: what its image pins, and the patches in force there.
# pip must never resolve these four packages for us (see pyproject.toml), so they are pinned here.
schema: 1
releases:
  - pins: {vllm: "0.9.2", vllm-ascend: "0.9.2rc1", torch: "2.5.1", torch-npu: "2.5.1.post1.dev20250619"}
    cann: "8.1.RC1"
    patches: [dbrx-experts, deepseek-fp16-scale, dp-idle-rank-step, dp-token-exchange,
              dp-tp1-result-unset, eplb-map-file, eplb-static-map-ignored, expert-count-uneven,
              expert-group-crosses-stages, expert-routing-rule, model-routing-function,
              no-shared-expert, phimoe-head-bias, pipeline-graph-stale-input, pipeline-reply-race,
              quantized-generic-layer, quantized-layer-lookup, routing-bias-rounded,
              unsupported-model]
  - pins: {vllm: "0.10.0", vllm-ascend: "0.10.0rc1", torch: "2.7.1", torch-npu: "2.7.1.dev20250724"}
    cann: "8.2.RC1"
    patches: [dbrx-experts, deepseek-fp16-scale, dp-token-exchange, eplb-map-file,
              eplb-static-map-ignored, expert-count-uneven, expert-group-crosses-stages,
              expert-routing-rule, mla-pipeline-rotary, model-routing-function, no-shared-expert,
              phimoe-head-bias, pipeline-absent-residual, pipeline-moved-request,
              pipeline-reply-race, quantized-generic-layer, quantized-layer-lookup,
              routing-bias-rounded, unsupported-model]
  - pins: {vllm: "0.10.1", vllm-ascend: "0.10.1rc1", torch: "2.7.1", torch-npu: "2.7.1.dev20250724"}
    cann: "8.2.RC1"
    patches: [dbrx-experts, deepseek-fp16-scale, dp-eager-metadata-sync, eplb-map-file,
              eplb-static-map-ignored, expert-count-uneven, expert-group-crosses-stages,
              expert-routing-rule, mc2-over-a2-limits, mla-pipeline-rotary, model-routing-function,
              no-shared-expert, phimoe-head-bias, pipeline-absent-residual, pipeline-reply-race,
              quantized-generic-layer, quantized-layer-lookup, routed-output-summed-twice,
              routing-bias-rounded, unsupported-model, w8a8-one-expert-a-rank]
  - pins: {vllm: "0.10.1.1", vllm-ascend: "0.10.1rc1", torch: "2.7.1", torch-npu: "2.7.1.dev20250724"}
    cann: "8.2.RC1"
    patches: [dbrx-experts, deepseek-fp16-scale, dp-eager-metadata-sync, eplb-map-file,
              eplb-static-map-ignored, expert-count-uneven, expert-group-crosses-stages,
              expert-routing-rule, mc2-over-a2-limits, mla-pipeline-rotary, model-routing-function,
              no-shared-expert, phimoe-head-bias, pipeline-absent-residual, pipeline-reply-race,
              quantized-generic-layer, quantized-layer-lookup, routed-output-summed-twice,
              routing-bias-rounded, unsupported-model, w8a8-one-expert-a-rank]
  - pins: {vllm: "0.10.2", vllm-ascend: "0.10.2rc1", torch: "2.7.1", torch-npu: "2.7.1.dev20250724"}
    cann: "8.2.RC1"
    patches: [dbrx-experts, deepseek-fp16-scale, eplb-map-file, eplb-static-map-ignored,
              expert-count-uneven, expert-group-crosses-stages, expert-routing-rule,
              kv-cache-by-layer-name, llama4-chunked-attention, mc2-on-one-rank, mc2-over-a2-limits,
              mla-pipeline-rotary, model-routing-function, no-shared-expert, phimoe-head-bias,
              pipeline-absent-residual, pipeline-empty-step, quantized-generic-layer,
              quantized-layer-lookup, routed-output-summed-twice, routing-bias-rounded,
              shared-expert-tp-sum, shared-moe-registration, unsupported-model,
              w8a8-one-expert-a-rank]
  - pins: {vllm: "0.12.0", vllm-ascend: "0.12.0rc1", torch: "2.8.0", torch-npu: "2.8.0"}
    cann: "8.3.RC2"
    patches: [dbrx-experts, dots1-shared-expert-scale, eplb-all-gather-placement,
              eplb-expert-mlp-fallback, eplb-fused-all-to-all, eplb-idle-rank-maps,
              eplb-layer-queued-twice, eplb-map-file, eplb-map-recording, eplb-planner-failure,
              eplb-policy-failure, eplb-redundant-experts, eplb-unquantized,
              eplb-unsupported-layout, expert-count-uneven, expert-group-crosses-stages,
              expert-routing-rule, hunyuan-layer-names, llama4-chunked-attention, mc2-on-one-rank,
              mc2-over-a2-limits, model-routing-function, no-shared-expert, phimoe-head-bias,
              pipeline-absent-residual, quantized-layer-lookup, qwen3-dp-graph-sizes,
              routed-output-summed-twice, routing-bias-rounded, unsupported-model]
