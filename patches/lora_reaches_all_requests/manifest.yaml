id: lora-reaches-all-requests
summary: Keeps a LoRA adapter away from requests that name none.
symptom: >
  With --enable-lora, a request to the base model is answered with an adapter's weights, while
  requests with that adapter run beside it. An adapter of the output layer needs only to be loaded.
cause: >
  This release uses vLLM's operators in plain torch, which take the index -1 for the last adapter.
severity: wrong-output
evidence: reproduced
trigger:
  - {dense_too: true, traits: [lora], except_models: [deepseek_v2, deepseek_v3, kimi_k2]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1884
witnesses:
  - lora_wrapper
expires:
  release: "0.10.0rc1"
