id: dp-drafts-as-prefill
summary: Tells the other data-parallel ranks that a step with drafts runs as a prefill.
symptom: >
  With speculation and data parallelism, DeepSeek hangs once one rank checks drafts while another
  is idle, or decodes without any.
cause: >
  MLA counts a request with drafts as a prefill, and the MoE block chooses its communication by
  that. The flag that the ranks share counts it as a decode.
severity: hang
evidence: reproduced
trigger:
  - {models: [deepseek_v2, deepseek_v3], traits: [speculation], min_dp: 2, expert_parallel: false}
  - {models: [deepseek_v2, deepseek_v3], traits: [speculation], min_dp: 2, min_ranks: 16}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1979
requires: [dp-idle-rank-step, mtp-draft-step]
witnesses:
  - vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.reorder_batch
  - vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.forward
  - runner._process_reqs
expires:
  release: "0.10.0rc1"
