id: eplb-all-gather-placement
summary: Sends each token to the slot that holds its expert when a step takes all-gather.
symptom: >
  Garbage from the first step with an expert map, or from the first rebalancing with dynamic EPLB.
  Nothing is logged. On A2 it hits every step below 16 ranks, and large batches from 16 on.
cause: >
  The all-gather dispatcher never reads log2phy, and takes a run of logical ids for the rank's
  slots. Reading it is not enough: every rank sees every token and prefers its own replica, so the
  ranks also have to agree on which replica serves a token.
severity: wrong-output
evidence: reproduced
trigger:
  - {soc: a2, expert_parallel: true, eplb: [static, dynamic]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5933
requires: [eplb-idle-rank-maps, eplb-layer-queued-twice]
variants:
  - releases: ["0.12.0"]
    fix: fix.py
    wraps:
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.do_update_expert_map
      - vllm_ascend.ops.fused_moe.fused_moe:AscendUnquantizedFusedMoEMethod.process_weights_after_loading
      - vllm_ascend.ops.fused_moe.token_dispatcher:TokenDispatcherWithAllGather.token_combine
      - vllm_ascend.ops.fused_moe.token_dispatcher:TokenDispatcherWithAllGather.token_dispatch
      - vllm_ascend.quantization.quant_config:AscendFusedMoEMethod.process_weights_after_loading
    witnesses:
      # Ids reach the dispatcher unmapped and by keyword, and its result is read by these keys.
      - vllm_ascend.ops.fused_moe.moe_comm_method:MoECommMethod.fused_experts
      - vllm_ascend.quantization.w8a8_dynamic:AscendW8A8DynamicFusedMoEMethod.apply
      # log2phy stays one tensor.
      - vllm_ascend.eplb.adaptor.vllm_adaptor:VllmEplbAdaptor.do_update_log2phy_map
expires:
  # From 0.13.0rc2 on each rank applies its own log2phy, and then looks the physical id up in the
  # logical expert_map. By reading, that is still wrong for a map file and for replicas.
  no_upstream_fix: true
