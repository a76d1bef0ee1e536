id: torchair-missing-drafts
summary: Keeps a TorchAir step right where a request has fewer drafts than the others.
symptom: >
  With MTP under TorchAir graphs a request goes wrong, or the engine dies, when the batch fills its
  graph and one request lacks a draft. That is so near the end of the context, under a grammar, and
  in a request's first step on a decode node.
cause: >
  The graph is chosen by the number of tokens, and has room for a fixed number of requests. Where
  no place is left for a padding request, the last real one gets the spare rows. Attention then
  takes its tokens for earlier ones.
severity: wrong-output
evidence: reproduced
trigger:
  - {traits: [torchair, speculation]}
upstream: []
witnesses:
  - releases: "<0.10.1"
    symbols:
      - vllm_ascend.attention.mla_v1:AscendMLAMetadataBuilder.build
  - releases: ">=0.10.1,<0.12"
    symbols:
      - vllm_ascend.torchair.torchair_mla:AscendMLATorchairMetadataBuilder.build
expires:
  release: "0.12.0rc1"
