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
changes_kv_cache: true
trigger:
  - {traits: [custom-layer], min_dp: 2, expert_parallel: false}
  - {traits: [custom-layer], min_dp: 2, min_ranks: 16}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1979
witnesses:
  - vllm_ascend.models.deepseek_v2:CustomDeepseekV2MoE.forward
  - runner._process_reqs
expires:
  release: "0.10.0rc1"
