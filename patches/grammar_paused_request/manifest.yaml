id: grammar-paused-request
summary: Lets a request with a grammar sit out a step.
symptom: >
  With --pipeline-parallel-size above 1, or whenever else a running request with a grammar is not in
  a step, the server hangs or ends on a KeyError in apply_grammar_bitmask.
cause: >
  vLLM's scheduler sends a token mask for every running request that has a grammar. The runner
  expects each of them in its batch.
severity: hang
evidence: reproduced
trigger:
  - {requests: [grammar], without: [v0, ascend-scheduler], dense_too: true}
upstream: []
requires: [pipeline-empty-step]
witnesses:
  - vllm.v1.core.sched.scheduler:Scheduler.get_grammar_bitmask
  - vllm.v1.core.sched.scheduler:Scheduler.schedule
since: "0.10.2rc1"
expires:
  release: "0.11.0rc0"
