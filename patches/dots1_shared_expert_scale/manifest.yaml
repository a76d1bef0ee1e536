id: dots1-shared-expert-scale
summary: Keeps Dots1's routed scaling factor off its shared expert.
symptom: >
  Dots1 answers with garbage, in any layout.
cause: >
  vLLM's block multiplies the sum of the routed and the shared output by routed_scaling_factor.
severity: wrong-output
evidence: reproduced
trigger:
  - {models: [dots1], traits: [routed-scale, shared-expert]}
upstream: []
variants:
  - releases: ["0.12.0"]
    fix: fix.py
    wraps:
      - vllm.model_executor.models.dots1:Dots1MoE.__init__
    witnesses:
      - vllm.model_executor.models.dots1:Dots1MoE.forward
      - vllm_ascend.ops.fused_moe.fused_moe:AscendSharedFusedMoE.forward_impl
expires:
  release: "0.23.0"
