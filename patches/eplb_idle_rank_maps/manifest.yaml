id: eplb-idle-rank-maps
summary: Gives a rank that moves no weights the new placement too.
symptom: >
  Answers degrade after the first rebalancing, with nothing logged. It takes three or more ranks, or
  redundant experts.
cause: >
  A rank with nothing to send or receive in a layer skips that layer's update, maps included. It
  goes on sending tokens to slots that now hold other experts.
severity: wrong-output
evidence: reproduced
trigger:
  - {eplb: [dynamic], min_ranks: 3}
  - {eplb: [dynamic], min_redundant: 1}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5285
variants:
  - releases: ["0.12.0"]
    fix: fix.py
    wraps:
      - vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader.generate_expert_d2d_transfer_task
      - vllm_ascend.eplb.core.eplb_worker:EplbProcess.__init__
      - vllm_ascend.eplb.core.eplb_worker:EplbWorker.pack_update_info
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.forward_before
    witnesses:
      - vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader.asyn_expert_weight_transfer
      - vllm_ascend.eplb.core.eplb_device_transfer_loader:D2DExpertWeightLoader.update_expert_map_and_weight
      - vllm_ascend.eplb.core.eplb_worker:EplbProcess._launch_process
expires:
  release: "0.13.0rc2"
