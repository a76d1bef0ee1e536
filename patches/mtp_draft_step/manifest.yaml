id: mtp-draft-step
summary: Makes each MTP draft from its request's whole context, alike on all data-parallel ranks.
symptom: >
  Few of MTP's drafts are accepted, or the engine dies at the first rejected one. With
  num_speculative_tokens over 1, the later drafts are wrong or missing. With data parallelism,
  0.9.2rc1 hangs once a rank is idle.
cause: >
  The drafter cuts rejected tokens out of the batch. Up to 0.10.0rc1 it then attends by the lengths
  of the uncut one, and on all releases it keeps only 1024 tokens of a prompt that shares the step.
  Only 0.10.2rc1 makes several drafts, with the first one's rotary angles and length, and a slot
  that runs past its block. A chunked prompt gets a draft from its middle. 0.9.2rc1 leaves the
  drafter out of an idle rank's step.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {models: [deepseek_v3, glm4_moe], traits: [mtp]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2145
  - https://github.com/vllm-project/vllm-ascend/pull/3174
  - https://github.com/vllm-project/vllm-ascend/pull/3528
requires: [drafts-not-stored, mtp-layer-loading]
witnesses:
  # The runner's buffers hold the step, and its metadata is laid out so.
  - vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.build
  - vllm_ascend.attention.attention_v1:AscendAttentionMetadataBuilder.build
  - vllm.forward_context:DPMetadata.make
  - releases: "<0.10.1"
    symbols:
      - runner._process_reqs
  - releases: ">=0.10.1"
    symbols:
      - runner._prepare_inputs
  - releases: "<0.10.2"
    symbols:
      - vllm_ascend.worker.mtp_proposer_v1:MtpProposer.propose
  - releases: ">=0.10.2"
    symbols:
      - vllm_ascend.spec_decode.mtp_proposer:MtpProposer._propose
expires:
  release: "0.12.0rc1"
