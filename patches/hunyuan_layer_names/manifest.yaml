id: hunyuan-layer-names
summary: Names Hunyuan's shared experts, so that they can be told apart.
symptom: >
  Hunyuan stops at start-up: ValueError: Duplicate layer name: .down_proj.
cause: >
  vLLM builds the shared MLP without a prefix, and vllm-ascend registers row-parallel layers by
  name.
severity: crash
evidence: reproduced
trigger:
  - {models: [hunyuan_v1_moe]}
upstream: []
witnesses:
  - vllm_ascend.ops.linear:AscendRowParallelLinear.__init__
expires:
  release: "0.13.0"
