id: dp-idle-rank-step
summary: Makes an idle data-parallel rank take the same DeepSeek step as the busy ones.
symptom: >
  With data parallelism DeepSeek hangs once one rank is idle while another decodes. While another
  prefills, it answers with garbage.
cause: >
  An idle rank's step has no attention metadata, which the MoE block takes for the profile run. It
  enters the collectives of a prefill, and sends its peers' tokens to random experts.
severity: hang
evidence: reproduced
trigger:
  - {traits: [custom-layer], min_dp: 2, expert_parallel: false}
  - {traits: [custom-layer], min_dp: 2, min_ranks: 16}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1979
variants:
  - releases: ["0.9.2"]
    fix: fix.py
    wraps:
      - vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.__init__
      - vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.forward
      - vllm_ascend.worker.model_runner_v1:NPUModelRunner._dummy_run
    witnesses:
      - vllm_ascend.worker.worker_v1:NPUWorker.execute_dummy_batch
      - vllm_ascend.ops.fused_moe:AscendFusedMoE.forward
expires:
  release: "0.10.0rc1"
  sources: ["0.10.0", "0.10.1", "0.10.1.1", "0.10.2", "0.12.0"]
