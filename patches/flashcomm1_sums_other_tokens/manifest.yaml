id: flashcomm1-sums-other-tokens
summary: Keeps each TP rank's tokens apart under FlashComm1, in the models that upstream overlooks.
symptom: >
  With FlashComm1 or shared-expert DP, Dots1, MiniMax-M2, Qwen2-MoE and others answer with garbage,
  and nothing is logged. Hunyuan and AFMoE stop at start-up with "The size of tensor a must match
  the size of tensor b".
cause: >
  FlashComm1 gives each TP rank other tokens. Some MoE blocks all-reduce by themselves, and so add
  up the outputs of different tokens. A shared expert stays whole on each rank only if it is named
  shared_experts, and attention's input is gathered only for a layer named qkv_proj.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: ">=0.23", expert_parallel: true, min_tp: 2, traits: [flashcomm1],
     models: [afmoe, granitemoehybrid, granitemoeshared, hunyuan_v1_moe]}
  - {releases: "<0.23", expert_parallel: true, min_tp: 2, traits: [flashcomm1],
     models: [afmoe, dots1, granitemoehybrid, granitemoeshared, hunyuan_v1_moe, kimi_linear,
              llama4, llama4_text, minimax_m2, qwen2_moe, qwen3_next, step3_text]}
  - {releases: "<0.12", expert_parallel: true, min_tp: 2, traits: [flashcomm1],
     models: [olmoe, phimoe]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/6830
witnesses:
  # Every communication method leaves each rank the complete output for its tokens.
  - releases: "<0.12"
    symbols:
      - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithAll2All
      - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithAllGather
      - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithMC2
  - releases: ">=0.12"
    symbols:
      - vllm_ascend.ops.fused_moe.prepare_finalize:PrepareAndFinalizeWithAll2All
      - vllm_ascend.ops.fused_moe.prepare_finalize:PrepareAndFinalizeWithAllGather
      - vllm_ascend.ops.fused_moe.prepare_finalize:PrepareAndFinalizeWithMC2
  # Only their all-reduce reads tp_size.
  - vllm.model_executor.models.dots1:Dots1MoE.forward
  - vllm.model_executor.models.hunyuan_v1:HunYuanSparseMoeBlock.forward
  - releases: ">=0.12"
    symbols:
      - vllm.model_executor.models.kimi_linear:KimiMoE.forward
      - vllm.model_executor.models.minimax_m2:MiniMaxM2MoE.forward
  - vllm.model_executor.models.step3_text:FusedMoEBlock.forward
since: "0.11.0rc0"
expires:
  release: "0.35.0rc1"  # it may not be the first
