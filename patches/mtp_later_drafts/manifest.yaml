id: mtp-later-drafts
summary: Makes MTP's second and later drafts follow the tokens before them.
symptom: >
  With num_speculative_tokens over 1, few drafts after the first are accepted. The answers stay
  right.
cause: >
  In a step in which any rank prefills, the later drafts are copies of the first. In other steps
  they attend to rejected tokens, and at the end of a block they are cached in the next block of the
  pool, whoever owns it. In a full graph they keep the rows and angles of the first pass.
  From 0.18.0 on the rejected tokens are left, and MLA gives all passes the last one's angles.
  There the fix makes the host wait for each step's sampled tokens before it starts the drafter.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {models: [deepseek_v3, glm4_moe], traits: [mtp, several-drafts], without: [context-parallel]}
  - {releases: ">=0.18", models: [glm4_moe_lite, hy_v3], traits: [mtp, several-drafts],
     without: [context-parallel]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/6349
requires: [mtp-full-graph, mtp-fused-exchange]
witnesses:
  - releases: "==0.13.0"  # MTP inherits it
    symbols:
      - vllm_ascend.spec_decode.eagle_proposer:EagleProposer.load_model
  - releases: "<0.18"
    symbols:
      - vllm_ascend.spec_decode.mtp_proposer:MtpProposer.generate_token_ids
      - runner.sample_tokens
      - runner._dummy_run
      - vllm_ascend.compilation.acl_graph:update_mla_attn_params
  - vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.build
  - vllm_ascend.attention.attention_v1:AscendAttentionMetadataBuilder.build
expires:
  no_upstream_fix: true
