id: shared-moe-registration
summary: Gives every model that builds vLLM's SharedFusedMoE an Ascend layer.
symptom: >
  The server stops at its profile run with "'ForwardContext' object has no attribute
  'moe_comm_method'", or at load with "unexpected keyword argument 'is_sequence_parallel'".
cause: >
  vllm-ascend swaps its class into two model modules by name, and not at all in spawned workers. Any
  other SharedFusedMoE lacks the Ascend set-up. Ascend's classes also refuse an argument of vLLM's.
severity: crash
evidence: reproduced
trigger:
  - {out_of_tree: true}
  - {models: [llama4, llama4_text]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2980
# It leaves both outputs partial, for the block to sum once.
requires: [shared-expert-tp-sum]
witnesses:
  - vllm.model_executor.custom_op:CustomOp.__new__
  - vllm.model_executor.layers.fused_moe.layer:FusedMoE.forward_native
  - vllm.model_executor.layers.fused_moe.layer:moe_forward_shared
  - vllm.model_executor.layers.shared_fused_moe.shared_fused_moe:SharedFusedMoE
  - shared_moe_layer
  - vllm_ascend.utils:register_ascend_customop
since: "0.10.2rc1"
expires:
  release: "0.11.0rc0"
