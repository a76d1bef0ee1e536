id: logits-processors-ignored
summary: Makes logit_bias, min_p and min_tokens take effect.
symptom: >
  The server accepts logit_bias, min_p and min_tokens, and samples as if they were not there.
cause: >
  vLLM has moved these three into logits processors, which must be told of each change of the batch.
  vllm-ascend creates the processors, and never tells them.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [logits-processor], without: [v0], dense_too: true}
upstream: []
requires: [request-values-unchecked]
witnesses:
  - vllm_ascend.worker.npu_input_batch:InputBatch._make_sampling_metadata
expires:
  release: "0.10.1rc1"
