id: eplb-all-gather-placement
summary: Sends each token to the slot that holds its expert when a step takes all-gather.
symptom: >
  Garbage from the first step with an expert map, or from the first rebalancing with dynamic EPLB.
  Nothing is logged. On A2 it hits every step below 16 ranks, and large batches from 16 on.
cause: >
  The all-gather dispatcher never reads log2phy, and takes a run of logical ids for the rank's
  slots. Reading it is not enough: every rank sees every token and prefers its own replica, so the
  ranks also have to agree on which replica serves a token.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: "<0.13", soc: a2, expert_parallel: true, eplb: [static, dynamic]}
  - {soc: a2, expert_parallel: true, eplb: [static]}
  - {soc: a2, expert_parallel: true, eplb: [dynamic, record], min_redundant: 1, releases: ">=0.13"}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5933
requires: [eplb-idle-rank-maps, eplb-layer-queued-twice]
witnesses:
  # Ids reach the dispatcher unmapped and by keyword, and its result is read by these keys.
  - comm_method.fused_experts
  - w8a8_method.apply
  # log2phy stays one tensor.
  - eplb_adaptor.do_update_log2phy_map
  - eplb_adaptor.__init__
expires:
  # From 0.13.0rc2 on each rank applies its own log2phy, and then looks the physical id up in the
  # logical expert_map. That is still wrong for a map file and for replicas.
  no_upstream_fix: true
