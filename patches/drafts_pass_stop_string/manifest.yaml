id: drafts-pass-stop-string
summary: Ends an answer at its first stop string under speculation.
symptom: >
  With speculation, an answer's text runs past a stop string if the same step also brings another
  one or, in early releases, the end-of-sequence token. Its logprobs and its count of tokens include
  tokens behind the stop string.
cause: >
  The front end looks for stop strings once a step, in the order of the request's list. Accepted
  drafts give a step several tokens.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [stop-string], traits: [speculation], without: [v0], dense_too: true}
upstream: []
requires: [drafts-ignore-sampling]
witnesses:
  - vllm.v1.engine.detokenizer:BaseIncrementalDetokenizer.update
expires:
  release: "0.35.0rc1"  # it may not be the first
