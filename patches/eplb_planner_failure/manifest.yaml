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
variants:
  - releases: ["0.12.0"]
    fix: fix.py
    replaces:
      - vllm_ascend.eplb.core.eplb_worker:EplbWorker.compose_expert_update_info_bipartite
    wraps:
      - vllm_ascend.eplb.core.eplb_worker:EplbProcess.__init__
      - vllm_ascend.eplb.core.eplb_worker:EplbWorker.do_update
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.forward_end
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.take_update_info_from_eplb_process
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.update_expert_weight_flag
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.wakeup_eplb_worker
    witnesses:
      - vllm_ascend.eplb.core.eplb_worker:EplbProcess._launch_process
      - vllm_ascend.eplb.core.eplb_worker:EplbProcess.worker_process
      - vllm_ascend.eplb.core.eplb_worker:EplbWorker.pack_update_info
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.forward_before
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.get_update_info_flag
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.update_iteration
expires:
  # Still in 0.23.0. This release has dropped the code, and may not be the first to.
  release: "0.35.0rc1"
