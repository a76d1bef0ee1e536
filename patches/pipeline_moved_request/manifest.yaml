id: pipeline-moved-request
summary: Keeps a request's newest token when a pipeline stage moves it within the batch.
symptom: >
  With --pipeline-parallel-size above 1, any model picks a wrong token now and then, just after
  another request has ended. A request on its own is right.
cause: >
  Stages before the last store each new token, but do not count it. When the batch closes a gap, it
  copies only the counted tokens, so the request goes on with what was left in its new row.
  On 0.18.0, under async scheduling, it loses the rest of a prompt that takes several steps.
severity: wrong-output
evidence: reproduced
trigger:
  - {releases: "<0.18", min_pp: 2, dense_too: true}
  - {releases: ">=0.18", min_pp: 2, traits: [async], requests: [chunks, preemption], dense_too: true}
upstream: []
requires: [pipeline-chunk-sampled]
witnesses:
  - releases: "<0.18"
    symbols:
      - runner._update_states
  - releases: ">=0.18"
    symbols:
      - vllm.v1.worker.gpu_model_runner:GPUModelRunner._update_states
since: "0.10.0rc1"
expires:
  release: "0.23.0"  # 0.10.1rc1 to 0.13.0 do not have it either
