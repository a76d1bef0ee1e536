id: routed-output-summed-twice
summary: Keeps a MoE block's all-reduce from multiplying a complete output by the TP size.
symptom: >
  Garbage under tensor and expert parallelism, with nothing logged. On vLLM 0.10.1 it hits GLM-4.5,
  Qwen2-MoE, most other MoE models and, in graph mode, Qwen3-MoE, from 16 ranks on. Later it hits
  Bailing, Dots1, Hunyuan, Kimi Linear, MiniMax-M2 and Step3.
cause: >
  MC2 and all-to-all return the complete output on every TP rank. The block takes it for a partial
  sum and all-reduces it again. From vllm-ascend 0.10.2rc1 on the layer can skip that all-reduce,
  but only for blocks that ask it.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: "<0.10.2", expert_parallel: true, min_tp: 2, min_ranks: 16,
     without: [custom-layer], except_models: [dbrx, granitemoe, granitemoeshared, mixtral, olmoe, phimoe]}
  - {expert_parallel: true, min_tp: 2, min_ranks: 16,
     models: &never-ask [bailing_moe, dots1, hunyuan_v1_moe, kimi_linear, step3_text]}
  - {releases: ">=0.10.2", soc: a3, expert_parallel: true, min_tp: 2, models: *never-ask}
  # From 0.18.0 on, vllm-ascend gives this model a block that asks.
  - {releases: "<0.18", expert_parallel: true, min_tp: 2, min_ranks: 16, models: [minimax_m2]}
  - {releases: ">=0.10.2,<0.18", soc: a3, expert_parallel: true, min_tp: 2, models: [minimax_m2]}
  - {releases: ">=0.18", soc: a3, expert_parallel: true, min_tp: 2,
     models: &layer-sums [gpt_oss, granitemoe, granitemoeshared, flex_olmo, longcat_flash, mixtral,
                          olmoe, phimoe]}
  - {releases: ">=0.18", expert_parallel: true, min_tp: 2, min_ranks: 16, models: *layer-sums}
  - {releases: ">=0.18", min_tp: 2, traits: [flashcomm1], models: *layer-sums}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2817
  - https://github.com/vllm-project/vllm-ascend/issues/6710
  - https://github.com/vllm-project/vllm-ascend/pull/7105
witnesses:
  - releases: "<0.10.2"
    symbols:
      # Which communication methods return a complete sum.
      - vllm_ascend.distributed.moe_comm_method:AllGatherCommImpl.finalize
      - vllm_ascend.distributed.moe_comm_method:AlltoAllCommImpl.finalize
      - vllm_ascend.distributed.moe_comm_method:MC2CommImpl.finalize
      # The block's all-reduce always runs: vLLM's does, and Ascend's class has none of its own.
      - vllm.model_executor.layers.fused_moe.layer:FusedMoE.maybe_all_reduce_tensor_model_parallel
      - moe_layer.maybe_all_reduce_tensor_model_parallel
      - vllm.model_executor.models.glm4_moe:Glm4MoE
      - vllm.model_executor.models.qwen2_moe:Qwen2MoeSparseMoeBlock
      - vllm.model_executor.models.qwen3_moe:Qwen3MoeSparseMoeBlock
  - releases: ">=0.10.2,<0.12"
    symbols:
      - vllm.model_executor.models.bailing_moe:BailingMoE.forward
      - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithAll2All
      - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithAllGather
      - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithMC2
  - releases: ">=0.10.2"
    symbols:
      - vllm.model_executor.models.dots1:Dots1MoE.forward
      - vllm.model_executor.models.hunyuan_v1:HunYuanSparseMoeBlock.forward
      - vllm.model_executor.models.step3_text:FusedMoEBlock.forward
  - releases: ">=0.12"
    symbols:
      - vllm.model_executor.models.kimi_linear:KimiMoE.forward
      - vllm.model_executor.models.minimax_m2:MiniMaxM2MoE.forward
      - vllm_ascend.ops.fused_moe.prepare_finalize:PrepareAndFinalizeWithAll2All
      - vllm_ascend.ops.fused_moe.prepare_finalize:PrepareAndFinalizeWithAllGather
      - vllm_ascend.ops.fused_moe.prepare_finalize:PrepareAndFinalizeWithMC2
since: "0.10.1rc1"
expires:
  # The first release whose vLLM has no block that all-reduces by itself.
  release: "0.20.2rc1"
