id: lora-in-graphs
summary: Gives each request its own LoRA adapter, or none, in graph mode.
symptom: >
  With --enable-lora and without --enforce-eager, an adapter does not reach all the requests that
  name it. Early releases stop while they trace or capture the model. On vllm-ascend 0.12.0rc1 a step
  without any adapter ends the engine: "CUDA graph capturing detected at an inappropriate time". On
  0.23.0 such a step waits for ever in a full graph.
cause: >
  LoRA's kernels get the batch as runs of tokens with the same adapter, and the first trace freezes
  the number of runs. 0.12.0rc1 also looks for graphs without LoRA, which it has not captured.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {dense_too: true, eager: false, traits: [lora]}
upstream: []
requires: [lora-qkv-wrapper, lora-reaches-all-requests]
witnesses:
  - lora_wrapper
  - vllm.lora.punica_wrapper.punica_base:PunicaWrapperBase.update_metadata
expires:
  no_upstream_fix: true
