id: lora-embedding-type
summary: Makes a LoRA adapter of the embedding give right answers.
symptom: >
  An adapter with weights for embed_tokens, as models such as Llama and Mixtral take, answers wrongly.
cause: >
  The rows of the adapter's first matrix go to the kernel in the model's type. It reads them as float32.
severity: wrong-output
evidence: reported
changes_kv_cache: true
trigger:
  - {dense_too: true, traits: [lora], except_models: [deepseek_v2, deepseek_v3, kimi_k2]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4141
requires: [lora-head-rank, lora-moe-layers]
witnesses:
  - lora_wrapper
since: "0.10.0rc1"
expires:
  release: "0.13.0rc1"
