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
variants:
  - releases: ["0.12.0"]
    fix: fix.py
    replaces:
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.do_update_expert_map
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.get_init_expert_map_from_file
    wraps:
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.do_update_log2phy_map
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.init_buffer_tensor
      - vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.fused_moe.token_dispatcher:TokenDispatcherWithMC2.get_combine_mc_kwargs
      - vllm_ascend.ops.fused_moe.token_dispatcher:TokenDispatcherWithMC2.get_dispatch_mc2_kwargs
    witnesses:
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.__init__
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.get_init_expert_map
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.init_expert_param_per_layer
      - vllm_ascend.eplb.eplb_updator:EplbUpdator.get_init_expert_map
      - vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer.__init__
      - vllm.model_executor.layers.fused_moe.layer:FusedMoE._map_global_expert_id_to_local_expert_id
expires:
  release: "0.13.0rc2"
