id: ernie-routing-bias
summary: Loads ERNIE 4.5's routing bias, and routes by it.
symptom: >
  ERNIE 4.5 MoE does not load: KeyError: 'layers.0.mlp.moe_statics.e_score_correction_bias'.
cause: >
  vLLM's block has no parameter for the bias that the checkpoint holds.
severity: crash
evidence: reproduced
trigger:
  - {models: [ernie4_5_moe]}
upstream: []
requires: [expert-routing-rule]
variants:
  - releases: ["0.9.2", "0.10.0"]
    fix: fix.py
    wraps:
      - vllm.model_executor.models.ernie45_moe:Ernie4_5_MoeMoE.__init__
    witnesses:
      - vllm.model_executor.models.ernie45_moe:Ernie4_5_MoeMoE.forward
      - vllm_ascend.ops.fused_moe:select_experts
expires:
  release: "0.10.1rc1"
  sources: ["0.10.1", "0.10.1.1", "0.10.2", "0.12.0"]
