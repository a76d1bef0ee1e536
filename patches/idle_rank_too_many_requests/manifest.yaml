id: idle-rank-too-many-requests
summary: Lets an idle data-parallel rank replay the full graph of another rank's prefill.
symptom: >
  With cudagraph_mode FULL, the engine dies when one rank is idle and another prefills more tokens
  than --max-num-seqs: "The expanded size of the tensor must match the existing size".
cause: >
  The idle rank makes up one request for each token of the step, and its buffers have room only for
  --max-num-seqs.
severity: crash
evidence: reproduced
trigger:
  - {eager: false, min_dp: 2, traits: [full-mixed-graph]}
upstream: []
witnesses:
  - runner._dummy_run
since: "0.13.0rc1"
expires:
  release: "0.15.0rc1"
