id: eplb-map-file
summary: Refuses a bad expert map before any weight loads, and reads a good one however it was saved.
symptom: >
  Garbage from a map that lacks an expert or was made for another layout, with nothing logged. A
  mistyped path is ignored. A file with a byte order mark gives a JSONDecodeError.
cause: >
  Nothing checks the file's contents or that it exists. It is read in the locale's encoding, and its
  layers and devices by position, whatever their ids say.
severity: wrong-output
evidence: reproduced
trigger:
  - {eplb: [static]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5311
# Without these, what no longer stops the server would answer wrongly instead.
requires:
  - eplb-all-gather-placement
  - eplb-expert-mlp-fallback
  - eplb-fused-all-to-all
  - eplb-idle-rank-maps
  - eplb-layer-queued-twice
  - eplb-static-map-ignored
variants:
  - releases: ["0.9.2", "0.10.0", "0.10.1", "0.10.1.1", "0.10.2"]
    fix: fix_0_9_2.py
    replaces:
      - vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer._expert_file_to_tensor
    wraps:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model
      - vllm.model_executor.model_loader.utils:initialize_model
      - vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer.get_rank_placement_map
    witnesses:
      - vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer.__init__
  - releases: ["0.12.0"]
    fix: fix_0_12_0.py
    replaces:
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor._expert_file_to_tensor
      - vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer._expert_file_to_tensor
    wraps:
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model
      - vllm.model_executor.model_loader.utils:initialize_model
      - vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__
    witnesses:
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.get_init_expert_map_from_file
      - vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer.__init__
      - vllm_ascend.ops.expert_load_balancer:ExpertLoadBalancer.check_expert_map_tensor
expires:
  # Still in 0.23.0. This release has dropped the code, and may not be the first to.
  release: "0.35.0rc1"
