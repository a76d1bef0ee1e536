id: grammar-backend-mixed
summary: Compiles each grammar with the backend that accepted it.
symptom: >
  After a first request with a grammar, a JSON schema that xgrammar cannot handle gets an answer
  that breaks it (as with multipleOf), or ends the engine (as with "items": []). On 0.23.0 it
  gets status 400, or the first kind does if the other came first.
cause: >
  The front end picks xgrammar or guidance for each request. The engine keeps the backend of its
  first request for all later ones.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [grammar], without: [v0], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/11589
witnesses:
  - vllm.v1.structured_output:StructuredOutputManager.grammar_init
  - releases: "==0.18.0"  # or a changed 0.23.0 would pass for it
    symbols:
      - vllm.v1.structured_output:StructuredOutputManager
expires:
  release: "0.35.0rc1"  # it may not be the first
