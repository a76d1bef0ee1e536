id: flashcomm1-draft-inputs
summary: Gives the MTP layer the step's own states and positions under FlashComm1.
symptom: >
  With MTP and FlashComm1 or shared-expert DP, DeepSeek's drafts are wrong in piecewise graphs, so
  that few are accepted. GLM-4.5 stops at start-up in its rotary embedding.
cause: >
  The drafter cuts its inputs over the TP ranks with a reduce-scatter, which makes new tensors. A
  graph still reads those of its capture. And attention gathers all tokens again, but GLM-4.5's
  rotary gets only a share of the positions, each multiplied by the TP size.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {releases: "<0.18", min_tp: 2, eager: false, traits: [flashcomm1, mtp]}
  - {min_tp: 2, traits: [flashcomm1, mtp], models: [glm4_moe]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/6939
witnesses:
  - releases: "==0.13.0"  # MTP inherits it
    symbols:
      - vllm_ascend.spec_decode.eagle_proposer:EagleProposer.load_model
  - releases: ">=0.18"
    symbols:
      - vllm_ascend.ops.rotary_embedding:AscendRotaryEmbedding.forward_oot
since: "0.12.0rc1"
expires:
  release: "0.35.0rc1"  # it may not be the first
