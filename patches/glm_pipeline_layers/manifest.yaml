id: glm-pipeline-layers
summary: Lets GLM-4.5 start in a pipeline.
symptom: >
  With --pipeline-parallel-size above 1, GLM-4.5 stops at start-up with a bare AssertionError.
cause: >
  The model lists its MoE layers for vLLM's own load balancer, which does not run on an NPU. It
  asserts that every layer is on this rank.
severity: crash
evidence: reproduced
trigger:
  - {models: [glm4_moe], min_pp: 2}
upstream: []
requires: [glm-partial-rotary, pipeline-moved-request]
expires:
  release: "0.10.1rc1"
