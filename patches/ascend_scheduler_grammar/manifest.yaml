id: ascend-scheduler-grammar
summary: Makes vllm-ascend's own scheduler serve requests with a grammar.
symptom: >
  One request with a regex, a JSON schema or another grammar ends the engine with "Invalid request
  status: WAITING_FOR_FSM". On 0.10.2 this scheduler is the default for all models but DeepSeek.
cause: >
  AscendScheduler neither waits for a request's grammar to compile, nor gives the workers the masks
  of the tokens that it allows.
severity: crash
evidence: reproduced
trigger:
  - {requests: [grammar], traits: [ascend-scheduler], without: [v0], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3967
requires: [grammar-mask-rows]
witnesses:
  - vllm.v1.structured_output:StructuredOutputManager.grammar_bitmask
expires:
  release: "0.12.0rc1"
