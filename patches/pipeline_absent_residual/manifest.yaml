id: pipeline-absent-residual
summary: Lets a model without a residual stream run in a pipeline.
symptom: >
  With --pipeline-parallel-size above 1, Granite MoE and FlexOlmo stop at their first request:
  TypeError: 'NoneType' object is not subscriptable.
cause: >
  These models hand the next stage a residual of None, which the runner tries to copy.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.11", models: [granitemoe,
     granitemoeshared], min_pp: 2}
  - {models: [flex_olmo], min_pp: 2}
upstream: []
requires: [pipeline-empty-step]
witnesses:
  - runner.execute_model
  - vllm.model_executor.models.granitemoe:GraniteMoeModel.forward
  - vllm.model_executor.models.olmoe:OlmoeModel.forward
expires:
  release: "0.35.0rc1"  # it may not be the first
