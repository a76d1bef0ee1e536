id: mtp-glm-architecture
summary: Lets GLM-4.5 draft with its own MTP layer.
symptom: >
  GLM-4.5 with MTP does not start: "ValueError: Invalid architecture for mtp." Before 0.12.0rc1
  it is "num_speculative_tokens was provided without speculative model".
cause: >
  vllm-ascend's drafter does not ask vLLM's registry for the draft model, and knows none for GLM.
  Older releases of vLLM do not look for an MTP layer in GLM's checkpoint either.
severity: crash
evidence: reproduced
trigger:
  - {models: [glm4_moe], traits: [mtp]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/5460
requires: [glm-partial-rotary, mtp-layer-loading, ngram-draft-mask]
witnesses:
  - releases: ">=0.11"
    symbols:
      - vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model
expires:
  release: "0.13.0"
