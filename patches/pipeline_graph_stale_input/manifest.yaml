id: pipeline-graph-stale-input
summary: Puts what a pipeline stage receives where its graphs read it.
symptom: >
  With --pipeline-parallel-size above 1 and without --enforce-eager, any model answers with garbage.
cause: >
  A graph reads the buffers of its capture, but the runner hands the model the received tensors as
  they are.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {min_pp: 2, eager: false, dense_too: true}
upstream: []
witnesses:
  - runner._process_reqs
  - runner._dummy_run
expires:
  release: "0.10.0rc1"
