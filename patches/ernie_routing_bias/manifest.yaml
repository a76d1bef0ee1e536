id: ernie-routing-bias
summary: Gives ERNIE 4.5 the routing bias that its checkpoint holds.
symptom: >
  ERNIE 4.5 answers worse than the model does, in any layout, as tokens go to other experts.
cause: >
  vLLM's block has no parameter for the bias, and its loader skips a bias that has none.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {models: [ernie4_5_moe]}
upstream: []
witnesses:
  - vllm.model_executor.models.ernie45_moe:Ernie4_5_MoeMoE.forward
expires:
  release: "0.10.1rc1"
