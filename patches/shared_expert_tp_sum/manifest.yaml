id: shared-expert-tp-sum
summary: Sums a MoE block's output over the TP ranks exactly once, under any communication method.
symptom: >
  GLM-4.5, Qwen2-MoE and other models with a shared expert answer with garbage under tensor and
  expert parallelism. Nothing is logged.
cause: >
  Under MC2 and all-to-all the routed output is already complete, so vllm-ascend skips the block's
  all-reduce, and the shared expert's partial sum is never completed. In graph mode the choice
  that the profile run made is compiled in for every step, also where there is no shared expert.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - releases: "<0.11"
    soc: a3
    expert_parallel: true
    min_tp: 2
    traits: [shared-expert]
    models: &models [ernie4_5_moe, ernie4_5_moe_vl, glm4_moe, glm4v_moe, qwen2_moe, qwen3_next]
  - {releases: "<0.11", soc: a2, expert_parallel: true, min_tp: 2, min_ranks: 16,
     traits: [shared-expert], models: *models}
  - {releases: "<0.11", soc: a2, expert_parallel: true, min_tp: 2, min_ranks: 16, eager: false,
     models: *models}
  - {soc: a3, expert_parallel: true, min_tp: 2, traits: [shared-expert],
     models: &all-but-glm [ernie4_5_moe, ernie4_5_moe_vl, qwen2_moe, qwen3_next]}
  - {expert_parallel: true, min_tp: 2, min_ranks: 16, traits: [shared-expert], models: *all-but-glm}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2898
  - https://github.com/vllm-project/vllm-ascend/pull/3163
witnesses:
  # Which communication methods return a complete sum.
  - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithAll2All
  - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithAllGather
  - vllm_ascend.ops.moe.fused_moe_prepare_and_finalize:FusedMoEPrepareAndFinalizeWithMC2
  # The shared expert stays partial, and the block sums once. One fixed by hand would not.
  - vllm.model_executor.layers.fused_moe.layer:FusedMoE.forward_native
  - vllm.model_executor.layers.fused_moe.layer:FusedMoE.must_reduce_shared_expert_outputs
  - vllm.model_executor.models.ernie45_moe:Ernie4_5_MoeMoE
  - vllm.model_executor.models.glm4_moe:Glm4MoE
  - vllm.model_executor.models.qwen2_moe:Qwen2MoeSparseMoeBlock
  - releases: "<0.11"
    symbols:
      - vllm_ascend.models.qwen3_next:Qwen3NextSparseMoeBlock
  - releases: ">=0.11"
    symbols:
      - vllm.model_executor.models.qwen3_next:Qwen3NextSparseMoeBlock
      - vllm_ascend.ops.register_custom_ops:_maybe_all_reduce_tensor_model_parallel_impl
since: "0.10.2rc1"
expires:
  # 0.11.0 fixes GLM-4.5 alone.
  release: "0.12.0rc1"
