id: eplb-planner-failure
summary: Moves experts only when every rank has the same plan, and outlives a dead planner.
symptom: >
  All ranks hang at the end of a cycle once one planner process has died, as by the kernel's
  out-of-memory killer. With redundant experts, policies 2 and 3 can also hang the ranks or give
  them different placements.
cause: >
  Each rank waits for its own planner with no time limit, and nothing compares their plans. Policy 3
  draws unseeded random numbers, and policy 2's choice of senders follows each process's string
  hashes.
severity: hang
evidence: reproduced
trigger:
  - {eplb: [dynamic, record]}
upstream: []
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
  - eplb_planner.pack_update_info
  - eplb_updator.forward_before
  - eplb_updator.get_update_info_flag
  - eplb_updator.update_iteration
expires:
  # Still in 0.23.0. This release has dropped the code, and may not be the first to.
  release: "0.35.0rc1"
