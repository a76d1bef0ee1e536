id: unpermute-undefined-row
summary: Keeps all-gather from handing an unwritten row to npu_moe_token_unpermute.
symptom: >
  With expert parallelism on all-gather, a small batch may turn into NaN. Upstream has repaired that
  on A5 only. Whether the kernel of A2 skips a row whose weight is 0 is not documented.
cause: >
  A choice of another rank's expert is pointed at row 1, with weight 0. A rank that computes fewer
  than two rows leaves that row unwritten, and 0 times NaN is NaN.
severity: wrong-output
evidence: reported
changes_kv_cache: true
trigger:
  - {soc: a2, expert_parallel: true, min_ranks: 2}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3279
  - https://github.com/vllm-project/vllm-ascend/pull/10579
witnesses:
  # There is a row for every choice, so the last one is spare if any choice is elsewhere.
  - token_dispatchers:TokenDispatcherWithAllGather.token_dispatch
since: "0.11.0rc1"
expires:
  no_upstream_fix: true
