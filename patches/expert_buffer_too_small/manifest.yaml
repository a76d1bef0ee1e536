id: expert-buffer-too-small
summary: Sizes the expert group's HCCL buffer for all the rows that fused all-to-all sends.
symptom: >
  On A3 with up to 16 ranks and a config.json whose "quantize" is "w8a8_dynamic", a large batch may
  stop the server with the device error "MTE out of range".
cause: >
  dispatch_ffn_combine keeps a row for each of a token's experts in the group's buffer, and checks no
  bound. The buffer's size reads num_experts_per_token, which these models call num_experts_per_tok,
  and so allows for one expert per token.
severity: crash
evidence: reported
trigger:
  - {soc: a3, expert_parallel: true, min_ranks: 2, max_ranks: 16, traits: [fused-all-to-all]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4947
  - https://github.com/vllm-project/vllm-ascend/pull/6130
witnesses:
  # The kernel runs on the group that gets this size, with a TP rank's share of the tokens.
  - runner._select_moe_comm_method
  - vllm_ascend.utils:get_hccl_config_for_pg_options
  - vllm_ascend.ops.fused_moe.moe_comm_method:FusedAlltoAllCommImpl
since: "0.12.0rc1"
expires:
  release: "0.13.0rc1"
