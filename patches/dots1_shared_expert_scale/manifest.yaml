id: dots1-shared-expert-scale
summary: Keeps Dots1's routed scaling factor off its shared expert.
symptom: >
  Dots1 answers with garbage, in any layout.
cause: >
  vLLM's block multiplies the sum of the routed and the shared output by routed_scaling_factor.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {models: [dots1], traits: [routed-scale, shared-expert]}
upstream: []
witnesses:
  - vllm.model_executor.models.dots1:Dots1MoE.forward
  - shared_moe_layer.forward_impl
expires:
  release: "0.23.0"
