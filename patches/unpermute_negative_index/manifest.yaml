id: unpermute-negative-index
summary: Keeps all-gather from handing row -1 to npu_moe_token_unpermute.
symptom: >
  With expert parallelism on all-gather, the server may stop with a device error. It was reported
  on A2.
cause: >
  Routing marks a choice of another rank's expert with row -1. Only its weight is set to 0, so the
  operator is told to read before the start of its input.
severity: crash
evidence: reported
trigger:
  - {soc: a2, expert_parallel: true, min_ranks: 2, without: [custom-layer]}
  - {releases: "<0.10.2", expert_parallel: true, min_ranks: 2, max_ranks: 15, without: [custom-layer]}
  - {releases: ">=0.10.2", expert_parallel: true, min_ranks: 2, traits: [custom-layer],
     variables: [VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3279
witnesses:
  # There is a row for every choice, so the last one is spare if any choice is elsewhere.
  - releases: "<0.10.2"
    symbols:
      - vllm_ascend.distributed.moe_comm_method:AllGatherCommImpl.permute
  - releases: ">=0.10.2"
    symbols:
      - token_dispatchers:TokenDispatcherWithAllGather.token_dispatch
since: "0.10.1rc1"
expires:
  release: "0.11.0rc1"
