id: pipeline-preempted-token
summary: Keeps the token of a request that is preempted while it is in a pipeline.
symptom: >
  With --pipeline-parallel-size above 1 and a full KV cache, some requests never finish. The server
  stays up, and logs nothing.
cause: >
  The scheduler takes a step's tokens only for the requests that are still running. The last stage
  has counted the token that is lost, so it discards all later ones as part of an unfinished prompt.
severity: hang
evidence: reproduced
trigger:
  - {requests: [preemption], min_pp: 2, without: [v0], dense_too: true}
upstream: []
witnesses:
  - runner._update_states
expires:
  release: "0.10.0rc1"
