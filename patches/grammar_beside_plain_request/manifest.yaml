id: grammar-beside-plain-request
summary: Lets a request with a grammar share a step with one that has none.
symptom: >
  When a request with a schema, a regex or a forced tool call runs beside a plain one, the engine dies:
  "apply_token_bitmask_inplace_cpu(): incompatible function arguments".
cause: >
  vllm-ascend masks the logits on the host. vLLM names the rows to mask in a tensor, and xgrammar's
  kernel for the host takes only a list.
severity: crash
evidence: reproduced
trigger:
  - {requests: [grammar], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/issues/6820
  - https://github.com/vllm-project/vllm-ascend/pull/6151
  - https://github.com/vllm-project/vllm-ascend/pull/6823
witnesses:
  - runner.sample_tokens
since: "0.13.0rc1"
expires:
  release: "0.14.0rc1"
