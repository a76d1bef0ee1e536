id: mtp-draft-step
summary: Makes each MTP draft from its request's whole context, alike on all data-parallel ranks.
symptom: >
  With MTP the engine dies when a prompt of over 1024 tokens shares a step with drafts, as with
  "IndexError: index -1028 is out of bounds". With num_speculative_tokens over 1 it makes only one
  draft, or on 0.10.2rc1 dies with "The size of tensor a (2) must match the size of tensor b (3)".
  0.10.0rc1 can die at a rejected draft beside a chunked prompt. On 0.9.2rc1 MTP does not
  start: KeyError: 'model.embed_tokens.weight'.
cause: >
  The drafter cuts rejected tokens out of the batch, with an index that covers 1024 tokens a request.
  Only 0.10.2rc1 makes several drafts, and with the first one's attention metadata. A chunked prompt
  gets a draft from its middle. Up to 0.10.0rc1, metadata of the uncut batch is used. 0.9.2rc1 looks
  for the layer's embedding in the wrong place, and leaves the drafter out of an idle rank's step.
severity: crash
evidence: reproduced
trigger:
  - {models: [deepseek_v3, glm4_moe], traits: [mtp]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1994
  - https://github.com/vllm-project/vllm-ascend/pull/2145
  - https://github.com/vllm-project/vllm-ascend/pull/3174
  - https://github.com/vllm-project/vllm-ascend/pull/3528
requires: [drafts-not-stored, expert-routing-rule]
witnesses:
  # The runner's buffers hold the step, and its metadata is laid out so.
  - vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.build
  - vllm_ascend.attention.attention_v1:AscendAttentionMetadataBuilder.build
  - vllm.forward_context:DPMetadata.make
  - releases: "<0.10"
    symbols:
      - vllm_ascend.models.deepseek_mtp:CustomDeepSeekMultiTokenPredictor.__init__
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
