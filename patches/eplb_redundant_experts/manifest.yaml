id: eplb-redundant-experts
summary: Starts layers and planner from one placement, in maps of one length.
symptom: >
  With redundant experts, the first rebalancing crashes with "The size of tensor a (18) must match
  the size of tensor b (16)". Padding the maps alone turns that crash into garbage.
cause: >
  The layer's maps have an entry for each slot, the planner's one for each logical expert. Without a
  map file the layer also leaves the redundant slots empty, while the planner assumes a layout of
  its own with replicas in them.
severity: crash
evidence: reproduced
trigger:
  - {eplb: [dynamic, record], min_redundant: 1}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4490
  - https://github.com/vllm-project/vllm-ascend/pull/5285
  - https://github.com/vllm-project/vllm-ascend/pull/5311
  - https://github.com/vllm-project/vllm-ascend/pull/5817
# Without these, what no longer stops the server would answer wrongly instead.
requires:
  - eplb-map-file
  - eplb-planner-failure
  - eplb-policy-failure
witnesses:
  - eplb_adaptor.__init__
  - eplb_adaptor.get_init_expert_map
  - eplb_adaptor.init_expert_param_per_layer
  - eplb_updator.get_init_expert_map
  - map_reader.__init__
  - vllm.model_executor.layers.fused_moe.layer:FusedMoE._map_global_expert_id_to_local_expert_id
  - releases: ">=0.12"
    symbols:
      - vllm_ascend.ops.fused_moe.moe_comm_method:setup_moe_comm_method
expires:
  release: "0.13.0rc2"
