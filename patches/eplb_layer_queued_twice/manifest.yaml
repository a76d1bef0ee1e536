id: eplb-layer-queued-twice
summary: Updates every layer once in a rebalancing cycle.
symptom: >
  Answers degrade after a few rebalancing cycles, with nothing logged.
cause: >
  The planner queues a layer that does not change twice. The update window has one step per layer, so
  the last updates are never made, yet the next plan builds on them and copies the wrong slots.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {eplb: [dynamic]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10486
witnesses:
  - eplb_process._launch_process
  - eplb_planner.do_update
  - eplb_planner.pack_update_info
  - eplb_updator.update_expert_weight_flag
  - eplb_adaptor.__init__
expires:
  release: "0.23.0rc1"
