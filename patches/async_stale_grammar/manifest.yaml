id: async-stale-grammar
summary: Keeps an answer within its grammar under async scheduling.
symptom: >
  With --async-scheduling, answers break their regex or JSON schema, and the log says "Failed to
  advance FSM".
cause: >
  The scheduler makes a step's token masks before it has the tokens of the step before.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [grammar], traits: [async], without: [ascend-scheduler], dense_too: true}
upstream: []
requires: [async-token-placeholders, grammar-paused-request]
witnesses:
  - vllm.v1.engine.core:EngineCore.step_with_batch_queue
since: "0.10.0rc1"
expires:
  release: "0.12.0rc1"
