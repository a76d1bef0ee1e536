id: drafts-of-paused-request
summary: Gives a request that sat out a step its own drafts.
symptom: >
  With speculation, a request that sat out a step checks stale tokens in place of its drafts, which
  can break its grammar. vllm-ascend's own scheduler makes requests sit out each prefill. 0.10.0
  also overwrites another request's tokens. With async scheduling, a request that was preempted or
  sat out a step gets token -1 as its input, and keeps rejected drafts in its context.
cause: >
  The runner stores drafts only for requests that are in its batch already. 0.10.0 stores the
  others' in the batch's last row.
severity: wrong-output
evidence: reproduced
trigger:
  - {releases: "<0.12", traits: [speculation, ascend-scheduler], without: [v0], dense_too: true}
  - {requests: [preemption, grammar], traits: [speculation], without: [v0], dense_too: true}
upstream: []
requires: [ngram-draft-mask]
expires:
  no_upstream_fix: true
