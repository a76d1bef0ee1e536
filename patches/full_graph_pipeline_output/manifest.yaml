id: full-graph-pipeline-output
summary: Lets a pipeline start with full graphs.
symptom: >
  With pipeline parallelism and FULL_DECODE_ONLY or FULL, the server stops while it captures graphs:
  ValueError: Invalid type for tensors.
cause: >
  A stage before the last returns IntermediateTensors, which the graph's wrapper cannot keep.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, eager: false, min_pp: 2, traits: [full-graph]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4902
witnesses:
  - vllm_ascend.compilation.acl_graph:ACLGraphWrapper.__call__
  - runner.load_model
since: "0.11.0rc0"
expires:
  release: "0.13.0rc1"
