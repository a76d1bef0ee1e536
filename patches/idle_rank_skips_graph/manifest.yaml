id: idle-rank-skips-graph
summary: Makes an idle data-parallel rank replay the same graph as the busy ones.
symptom: >
  With data parallelism and graphs, a single request hangs until the RPC times out, while many at
  once are answered. It was reported on A3, with HCCL_OP_EXPANSION_MODE=AIV.
cause: >
  An idle rank always runs its step eagerly. Its collectives then meet those of a replayed graph,
  a mix that HCCL does not support.
severity: hang
evidence: reported
trigger:
  - {eager: false, min_dp: 2, without: [torchair]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/issues/3128
  - https://github.com/vllm-project/vllm-ascend/pull/3208
  - https://github.com/vllm-project/vllm-ascend/pull/6011
witnesses:
  # Both pad to the busiest rank's size, and only the first asks the dispatcher for a graph.
  - runner.execute_model
  - runner._dummy_run
  - runner._sync_metadata_across_dp
since: "0.10.1rc1"
expires:
  release: "0.11.0rc1"
