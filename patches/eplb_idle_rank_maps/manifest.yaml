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
changes_kv_cache: true
trigger:
  - {eplb: [dynamic], min_ranks: 3}
  - {eplb: [dynamic], min_redundant: 1}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5285
witnesses:
  - eplb_loader.asyn_expert_weight_transfer
  - eplb_loader.update_expert_map_and_weight
  - eplb_process._launch_process
expires:
  release: "0.13.0rc2"
