id: grammar-mask-rows
summary: Gives each request the token mask of its own grammar.
symptom: >
  A request with a grammar that shares a step with other requests ignores its grammar, or ends the
  engine with an IndexError in apply_grammar_bitmask. Alone it is right.
cause: >
  The scheduler sends one mask for each request that has a grammar. The runner takes them for one
  mask for each request of the batch.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [grammar], without: [v0], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2022
witnesses:
  - vllm.v1.structured_output:StructuredOutputManager.grammar_bitmask
expires:
  release: "0.10.0rc1"
