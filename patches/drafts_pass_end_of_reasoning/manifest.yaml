id: drafts-pass-end-of-reasoning
summary: Holds an answer to its grammar from the end of its reasoning on, also under speculation.
symptom: >
  With speculation and a reasoning parser, an answer with a grammar or a JSON schema can start with
  text that the grammar does not allow. From 0.13.0 on the grammar may never apply.
cause: >
  A grammar holds from the step after the one in which the reasoning has ended. If that end is an
  accepted draft, more tokens follow it within the same step.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [grammar], traits: [speculation, reasoning-parser], without: [v0], dense_too: true}
upstream: []
expires:
  release: "0.35.0rc1"  # it may not be the first
