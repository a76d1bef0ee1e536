id: pipeline-empty-step
summary: Lets a step with no tokens pass through a pipeline.
symptom: >
  With --pipeline-parallel-size above 1 the server hangs once a request ends, and the first stage
  logs an AssertionError in NPUWorker.execute_model.
cause: >
  vLLM sends steps with no tokens, to free finished requests. The worker expects each step to hand
  tensors from stage to stage.
severity: hang
evidence: reproduced
trigger:
  - {min_pp: 2, dense_too: true}
upstream: []
witnesses:
  - vllm.v1.engine.core:EngineCore.step_with_batch_queue
expires:
  release: "0.12.0rc1"
