id: top-p-ignores-top-k
summary: Applies top_p to the tokens that top_k has left, as vLLM does.
symptom: >
  A request with both top_k and top_p gets unlikely tokens that it has ruled out. Qwen3's
  generation_config.json sets both. Before 0.13.0 it happens only while another request in the batch
  samples with no top_k, or with one over 1024.
cause: >
  The sampler's torch code adds up the probabilities from before top_k, which are smaller. So top_p
  keeps too many.
severity: wrong-output
evidence: reproduced
trigger:
  - {releases: "<0.13", requests: [sampling], traits: [large-vocabulary], dense_too: true}
  - {releases: ">=0.13", requests: [sampling], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/6098
since: "0.11.0rc0"
expires:
  release: "0.14.0rc1"
