id: kv-layerwise-short-step
summary: Sends the KV cache of a prompt whose last step has one token.
symptom: >
  With DeepSeek and the layerwise connector, a request now and then waits for ever on the decode
  node. Its prompt, or the prompt's last chunk, has one token. With MTP it may have a few.
cause: >
  MLA treats so few tokens as a decode, and hands a layer to the connector only in a step that has
  a prefill.
severity: hang
evidence: reproduced
trigger:
  - {traits: [kv-producer, layerwise, mla]}
upstream: []
witnesses:
  - releases: ">=0.11"
    symbols:
      - vllm_ascend.attention.mla_v1:AscendMLAImpl.forward
expires:
  release: "0.18.0"  # it may not be the first
