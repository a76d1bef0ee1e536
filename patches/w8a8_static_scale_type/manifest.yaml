id: w8a8-static-scale-type
summary: Loads static W8A8 scales rightly when --dtype differs from the checkpoint's.
symptom: >
  A ModelSlim checkpoint with static W8A8 layers answers with garbage under --dtype float16, or under
  --dtype bfloat16 if it was quantized in float16. Nothing is logged.
cause: >
  For bfloat16, deq_scale is a float32. For float16, it is an int64 that holds that float's bits. The
  loader converts between the two by value, which gives zero, or about a billion.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {dense_too: true, traits: [static-w8a8-recast]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/issues/624
witnesses:
  # They declare deq_scale, give it its loader, and use it.
  - static_linear
  - {releases: "<0.18", symbols: ["vllm_ascend.quantization.quant_config:AscendLinearMethod"]}
  - {releases: ">=0.18", symbols: ["vllm_ascend.quantization.method_adapters:AscendLinearMethod"]}
  - vllm.model_executor.layers.linear:ColumnParallelLinear.weight_loader
since: "0.9.2rc1"
expires:
  no_upstream_fix: true
