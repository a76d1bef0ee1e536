id: async-rejection-counted-twice
summary: Keeps a request at its position when a step with drafts ends early under async scheduling.
symptom: >
  With drafts and async scheduling on one device for each engine, an answer goes wrong now and then,
  or the engine dies with "index out of range in self". A decode node with TP 1 is such an engine.
cause: >
  The worker subtracts the last step's rejected drafts, as the scheduler does not know them yet. But
  if that step has ended before the next is scheduled, the engine reads its output at once. Then the
  scheduler has subtracted them too.
severity: wrong-output
evidence: reproduced
trigger:
  - {max_tp: 1, traits: [async, speculation], dense_too: true}
upstream: []
witnesses:
  - vllm.v1.engine.core:EngineCore.step_with_batch_queue
since: "0.12.0rc1"
expires:
  release: "0.23.0"
