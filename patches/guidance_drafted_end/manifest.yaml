id: guidance-drafted-end
summary: Keeps a grammar in force when its end was drafted and rejected.
symptom: >
  With speculation, an answer leaves a grammar that the guidance backend serves. vLLM also takes
  that backend for the schemas that xgrammar lacks.
cause: >
  To make a step's masks, the grammar takes the drafts and is then rolled back. It still counts as
  ended if one of them was the end-of-sequence token.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [grammar], traits: [speculation], without: [v0], dense_too: true}
upstream: []
requires: [drafts-ignore-sampling, ascend-scheduler-grammar]
witnesses:
  - vllm.v1.structured_output.backend_guidance:GuidanceGrammar.rollback
expires:
  release: "0.12.0rc1"
