id: ascend-scheduler-short-step
summary: Lengthens a step to the context where vllm-ascend's own scheduler splits no prompt.
symptom: >
  The server stops with "Ascend scheduler is enabled without chunked prefill feature". The launches
  in upstream's tutorials for several nodes do so.
cause: >
  That scheduler needs --max-num-batched-tokens to be --max-model-len at least. The longer step
  takes more memory at start-up, and leaves less for the KV cache.
severity: crash
evidence: reproduced
trigger:
  - {traits: [short-step], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2434
  - https://github.com/vllm-project/vllm-ascend/pull/4365
since: "0.10.1rc1"
expires:
  release: "0.12.0rc1"
