id: pipeline-chunk-sampled
summary: Keeps a pipeline's first stages from taking a sampled token for a prompt's next one.
symptom: >
  With --pipeline-parallel-size above 1, a request whose prompt takes several steps gets a wrong
  answer, and nothing is logged. So does one that was preempted.
cause: >
  Under async scheduling, the default, the last stage sends each step's tokens to the others. Those
  drop an unfinished prompt's by a mask that vllm-ascend's runner never fills.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {min_pp: 2, traits: [async], requests: [chunks, preemption], dense_too: true}
upstream: []
witnesses:
  - runner._prepare_inputs
expires:
  release: "0.23.0"  # it may not be the first
