id: drafts-in-pipeline
summary: Refuses MTP and ngram speculation in a pipeline before the weights load, and says what works.
symptom: >
  With MTP and --pipeline-parallel-size over 1, the last stage stops with "'PPMissingLayer' object
  has no attribute 'weight'", or with a KeyError for the attention of layer 0. On 0.10.0rc1 and
  0.10.1rc1 the other stages stop with an AssertionError. With ngram a stage fails or hangs at the
  first drafts, and before 0.10.2rc1 requests that take turns get wrong answers. On 0.23.0 all do.
cause: >
  The drafter looks for the first stage's layers on the last. vLLM's scheduler also takes a step's
  drafts before the token that they follow has left the pipeline.
severity: crash
evidence: reproduced
refuses: true
trigger:
  - {min_pp: 2, traits: [mtp]}
  - {min_pp: 2, traits: [ngram], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4913
witnesses:
  - releases: "<0.12"
    symbols:
      - runner._dummy_run
      - runner._update_states
  - releases: "==0.12.0"
    symbols:
      - vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model
      - vllm_ascend.spec_decode.mtp_proposer:MtpProposer._get_attn_metadata
  - releases: ">=0.13"
    symbols:
      - vllm.v1.worker.gpu_model_runner:GPUModelRunner._update_states
expires:
  no_upstream_fix: true
