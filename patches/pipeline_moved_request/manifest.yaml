id: pipeline-moved-request
summary: Keeps a request's newest token when a pipeline stage moves it within the batch.
symptom: >
  With --pipeline-parallel-size above 1, any model picks a wrong token now and then, just after
  another request has ended. A request on its own is right.
cause: >
  Stages before the last store each new token, but do not count it. When the batch closes a gap, it
  copies only the counted tokens, so the request goes on with what was left in its new row.
severity: wrong-output
evidence: reproduced
trigger:
  - {min_pp: 2, dense_too: true}
upstream: []
witnesses:
  - runner._update_states
since: "0.10.0rc1"
expires:
  release: "0.10.1rc1"
