id: lora-head-rank
summary: Lets a model whose output layer takes LoRA, such as Llama or Mixtral, start with it.
symptom: >
  With --enable-lora the server stops at start-up or at its first request, in bgmv_shrink: hidden in
  should be greater than hidden out.
cause: >
  The buffer between the adapter's two matrices is as wide as the hidden size, not as its rank.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, traits: [lora], except_models: [deepseek_v2, deepseek_v3, kimi_k2]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3153
requires: [lora-qkv-wrapper]
since: "0.10.0rc1"
expires:
  release: "0.11.0rc0"
