id: eplb-layer-queued-twice
summary: Updates every layer once in a rebalancing cycle.
symptom: >
  Answers degrade after a few rebalancing cycles, with nothing logged.
cause: >
  The planner queues a layer that does not change twice. The update window has one step a layer, so
  the last updates are never made, yet the next plan builds on them and copies the wrong slots.
severity: wrong-output
evidence: reproduced
trigger:
  - {eplb: [dynamic]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10486
variants:
  - releases: ["0.12.0"]
    fix: fix.py
    wraps:
      - vllm_ascend.eplb.core.eplb_worker:EplbProcess.__init__
      - vllm_ascend.eplb.core.eplb_worker:EplbWorker.compose_expert_update_info_bipartite
      - vllm_ascend.eplb.core.eplb_worker:EplbWorker.compose_expert_update_info_greedy
    witnesses:
      - vllm_ascend.eplb.core.eplb_worker:EplbProcess._launch_process
      - vllm_ascend.eplb.core.eplb_worker:EplbWorker.do_update
      - vllm_ascend.eplb.core.eplb_worker:EplbWorker.pack_update_info
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.update_expert_weight_flag
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.__init__
expires:
  release: "0.23.0rc1"
