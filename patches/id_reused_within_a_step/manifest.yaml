id: id-reused-within-a-step
summary: Keeps a request from getting the token of an earlier one with the same id.
symptom: >
  With async scheduling or a pipeline, a client hangs up and at once tries again under the same
  X-Request-Id. Its new answer begins with a token of the old one, or the engine dies. On 0.13.0
  it gets no answer at all, in any launch.
cause: >
  The engine takes new requests while a step is on its way, and matches that step's output by id.
  On 0.13.0 the hang-up also stays in a second queue, and later aborts the new request.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [own-id], traits: [async], dense_too: true}
  - {requests: [own-id], min_pp: 2, without: [v0], dense_too: true}
  - {releases: ">=0.13", requests: [own-id], dense_too: true}
upstream: []
requires: [async-token-placeholders, pipeline-unsent-step]
witnesses:
  - vllm.v1.engine.core:EngineCore.step_with_batch_queue
expires:
  no_upstream_fix: true
