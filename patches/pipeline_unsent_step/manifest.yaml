id: pipeline-unsent-step
summary: Tells a pipeline's stages of the requests that left in a step without tokens.
symptom: >
  With --pipeline-parallel-size above 1, or --async-scheduling, a request that was preempted reads
  and writes other requests' KV cache, so their answers go wrong too. A request id that a client
  uses again ends the engine, and the workers never free some finished requests.
cause: >
  The engine sends no step without tokens. The stages then miss that a request has finished or was
  preempted. They add a resumed request's new blocks behind those that it has lost.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {requests: [preemption, own-id], min_pp: 2, without: [v0], dense_too: true}
  - {releases: ">=0.10", requests: [preemption, own-id], traits: [async], dense_too: true}
upstream: []
witnesses:
  - vllm.v1.engine.core:EngineCore.step_with_batch_queue
expires:
  release: "0.10.2rc1"
