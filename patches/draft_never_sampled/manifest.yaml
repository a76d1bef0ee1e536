id: draft-never-sampled
summary: Lets a sampled answer have the tokens that were drafted for it.
symptom: >
  With speculation and a temperature above 0, no draft is accepted, and its token is never sampled
  in its place. So the better the drafts, the worse the answers. Where top_k or top_p leave only the
  draft, the answer gets token 0.
cause: >
  The rejection sampler zeroes a draft's probability to draw a substitute. It has kept the old value
  as a view, so it restores the zero, and then tests the draft against that.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [sampling], traits: [speculation], without: [v0], dense_too: true}
upstream: []
requires: [ngram-draft-mask]
expires:
  release: "0.10.0rc1"
