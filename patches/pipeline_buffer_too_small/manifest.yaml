id: pipeline-buffer-too-small
summary: Makes a later pipeline stage's input buffers long enough for any step.
symptom: >
  With pipeline and expert parallelism on A3, or from 16 ranks a stage, the first long prompt stops
  the server: "The size of tensor a (...) must match the size of tensor b (...)".
cause: >
  A stage makes these buffers in its first dummy run, for that run's tokens. This release begins with
  a short run for MC2, and only then profiles a full step.
severity: crash
evidence: reproduced
trigger:
  - {min_pp: 2, expert_parallel: true, soc: a3, min_ranks: 2, without: [flashcomm1]}
  - {min_pp: 2, expert_parallel: true, min_ranks: 16, without: [flashcomm1]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5416
witnesses:
  - runner._dummy_run
since: "0.13.0rc1"
expires:
  release: "0.15.0rc1"
