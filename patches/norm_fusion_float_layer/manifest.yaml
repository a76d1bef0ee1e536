id: norm-fusion-float-layer
summary: Lets a quantized Qwen or Llama start when some of its layers are left in float.
symptom: >
  The server stops at start-up: 'AscendRMSNorm' object has no attribute
  'next_need_quant_fusion_linear'.
cause: >
  Each norm looks at the layer behind it, to quantize that layer's input in the same kernel. It asks
  for the scheme inside the layer's method, and the float method has none.
severity: crash
evidence: reproduced
trigger:
  - {models: [llama, qwen2, qwen3, qwen3_moe], quantized: true, traits: [float-behind-norm],
     dense_too: true}
upstream: [https://github.com/vllm-project/vllm-ascend/pull/4168]
witnesses:
  - vllm_ascend.ops.layernorm:AscendRMSNorm.next_need_quant_fusion_linear
since: "0.11.0rc0"
expires:
  release: "0.12.0rc1"
