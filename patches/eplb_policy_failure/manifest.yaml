id: eplb-policy-failure
summary: Keeps the old placement when an EPLB policy raises or returns an impossible one.
symptom: >
  All ranks hang some steps after "EPLB subprocess Exiting due to error". The default policy does
  this on a nearly even load with redundant experts, or with more of those than ranks; policy 0 on
  fewer than four ranks.
cause: >
  An exception in a policy ends the planner's process. The planner's check of a placement misses
  unknown experts, empty slots and a wrong shape.
severity: hang
evidence: reproduced
trigger:
  - {eplb: [dynamic, record]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10832
# Without these, what no longer stops the server would answer wrongly instead.
requires:
  - eplb-all-gather-placement
  - eplb-expert-mlp-fallback
  - eplb-fused-all-to-all
  - eplb-idle-rank-maps
  - eplb-layer-queued-twice
witnesses:
  - eplb_process._launch_process
  - eplb_process.worker_process
  - eplb_planner.check_expert_placement
  - eplb_planner.do_update
expires:
  # Still in 0.23.0. This release has dropped the code, and may not be the first to.
  release: "0.35.0rc1"
