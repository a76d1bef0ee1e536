id: format-not-in-release
summary: Refuses a checkpoint in a format that this release cannot load, and names those that it can.
symptom: >
  An FP8, AWQ, GPTQ or compressed-tensors checkpoint stops the server with an error that names no
  way out, such as KeyError: 'model.layers.0.self_attn.q_proj.weight'. On vllm-ascend 0.12.0rc1, FP8 in
  compressed-tensors loads and answers wrongly.
cause: >
  Before 0.12.0rc1, every quantization_config is taken for ModelSlim's. That release adds a few
  schemes of compressed-tensors, and tells them apart by their bits alone.
severity: crash
refuses: true
evidence: reproduced
trigger:
  - {dense_too: true, traits: [unloadable-format]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4036
witnesses:
  - quant_config.override_quantization_method
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.quantization.compressed_tensors_config:AscendCompressedTensorsConfig
  - releases: ">=0.12,<0.18"
    symbols:
      - vllm_ascend.quantization.compressed_tensors.compressed_tensors:AscendCompressedTensorsConfig
expires:
  no_upstream_fix: true
