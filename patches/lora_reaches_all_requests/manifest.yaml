id: lora-reaches-all-requests
summary: Keeps a LoRA adapter away from requests that name none.
symptom: >
  With --enable-lora, a request to the base model is answered with an adapter's weights, while
  requests with that adapter run beside it. An adapter of the output layer needs only to be loaded.
cause: >
  vLLM's operators in plain torch take the index -1 for the last adapter. 0.9.2rc1 always uses them,
  and releases from 0.13.0 on do with --max-lora-rank 128 or more.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: ">=0.13", dense_too: true, traits: [lora, large-lora-rank]}
  - {releases: "<0.13", dense_too: true, traits: [lora], except_models: [deepseek_v2, deepseek_v3, kimi_k2]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/1884
witnesses:
  - lora_wrapper
expires:
  release: "0.35.0rc1"  # it may not be the first
