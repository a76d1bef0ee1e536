id: drafts-of-paused-request
summary: Keeps a request with drafts right when it has sat out a step under async scheduling.
symptom: >
  With MTP and --async-scheduling, a request that found no room in a step gets token -1 as its
  input ("index out of range"), or goes on with rejected drafts in its context. Without async
  scheduling it checks stale tokens in place of its drafts, which can break its grammar.
cause: >
  The runner stores and counts drafts only for requests that have stayed in its batch.
severity: crash
evidence: reproduced
trigger:
  - {traits: [speculation, async], dense_too: true}
  - {requests: [grammar], traits: [speculation], dense_too: true}
upstream: []
since: "0.12.0rc1"
expires:
  no_upstream_fix: true
