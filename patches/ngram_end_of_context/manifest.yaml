id: ngram-end-of-context
summary: Keeps a request that reaches --max-model-len from killing an engine with ngram speculation.
symptom: >
  The engine dies when drafts are accepted at the end of a request's context: ValueError: could not
  broadcast input array from shape (4,) into shape (3,). Before 0.11.0, hardly any draft is
  accepted.
cause: >
  The runner has stored a step's tokens. The drafter stores them again, beyond the end of the row.
  The earlier releases then look for an ngram in that doubled text.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, traits: [ngram]}
upstream: []
requires: [ngram-draft-mask]
expires:
  release: "0.35.0rc1"  # it may not be the first
