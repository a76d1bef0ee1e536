id: mtp-full-graph
summary: Lets MTP run with full decode graphs in padded batches, beside an idle rank, and on GLM-4.5.
symptom: >
  With MTP and FULL_DECODE_ONLY the engine dies at a batch that is smaller than its graph ("The size
  of tensor a (4) must match the size of tensor b (3)"), or when a DP rank goes idle ("'NoneType'
  object is not iterable"). GLM-4.5 does not start ("we only support building dummy metadata for
  DecodeOnly state").
cause: >
  The drafter takes the padded requests for real ones, and keeps the graph sizes from before they
  were rounded. An idle rank replays its graph without metadata. Only MLA can capture a step with
  drafts. With the patch GLM's model replays its graphs, and its one MTP layer runs eagerly.
severity: crash
evidence: reproduced
trigger:
  - {releases: "<0.13", models: [deepseek_v3, glm4_moe], eager: false, traits: [mtp, full-graph]}
  - {releases: ">=0.13", eager: false, traits: [mtp, full-graph], without: [async],
     except_models: [deepseek_v3, deepseek_v32, longcat_flash, pangu_ultra_moe]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4963
  - https://github.com/vllm-project/vllm-ascend/pull/5038
  - https://github.com/vllm-project/vllm-ascend/pull/5183
requires: [draft-graph-mode, full-graph-request-padding]
witnesses:
  - releases: ">=0.13"  # MTP inherits it
    symbols:
      - vllm_ascend.spec_decode.eagle_proposer:EagleProposer.load_model
  - vllm_ascend.spec_decode.mtp_proposer:MtpProposer._propose
  - vllm_ascend.spec_decode.mtp_proposer:MtpProposer.prepare_inputs_padded
  - runner._prepare_inputs
  - runner._dummy_run
  - vllm_ascend.compilation.acl_graph:update_mla_attn_params
expires:
  release: "0.14.0rc1"
