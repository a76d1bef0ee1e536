id: dp-eager-metadata-sync
summary: Makes data-parallel ranks agree on each step's MoE communication method in eager mode.
symptom: >
  With --enforce-eager and data parallelism, the server hangs once one rank prefills while another
  decodes or idles.
cause: >
  Eager mode skips the sync of with_prefill, enable_dbo and the token counts. Each rank then chooses
  the MoE communication method by its own batch, and they wait in different collectives.
severity: hang
evidence: reproduced
trigger:
  - {eager: true, min_dp: 2, expert_parallel: false, traits: [custom-layer]}
  - {eager: true, min_dp: 2, expert_parallel: true, min_ranks: 16}
  - {eager: true, min_dp: 2, variables: [VLLM_ASCEND_ENABLE_DBO], models: [deepseek_v2, deepseek_v3]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2766
witnesses:
  # Busy and idle ranks each sync once a step, before they choose, and hand the counts on.
  - runner._prepare_inputs
  - runner._dummy_run
  - vllm_ascend.ascend_forward_context:set_ascend_forward_context
  - vllm.forward_context:DPMetadata.make
since: "0.10.1rc1"
expires:
  release: "0.10.2rc1"
