id: pipeline-graph-stale-input
summary: Puts what a pipeline stage receives where its graphs read it.
symptom: >
  With --pipeline-parallel-size above 1 and without --enforce-eager, any model answers with garbage.
cause: >
  A graph reads the buffers of its capture, but the runner hands the model the received tensors as
  they are.
severity: wrong-output
evidence: reproduced
trigger:
  - {min_pp: 2, eager: false, dense_too: true}
upstream: []
variants:
  - releases: ["0.9.2"]
    fix: fix.py
    wraps:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model
    witnesses:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._process_reqs
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._dummy_run
expires:
  release: "0.10.0rc1"
  sources: ["0.10.0", "0.10.1", "0.10.1.1", "0.10.2", "0.12.0"]
