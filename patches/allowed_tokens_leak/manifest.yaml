id: allowed-tokens-leak
summary: Keeps one request's allowed_token_ids away from other requests.
symptom: >
  While a request with allowed_token_ids runs, another client's request is held to the same tokens.
  With DeepSeek, the request itself can also lose its restriction.
cause: >
  When a request moves within the batch, its old row of the mask is not cleared for the next
  request. When two requests swap rows, both get the second one's mask.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [allowed-tokens], without: [v0], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm/pull/43931
  - https://github.com/vllm-project/vllm/pull/48419
witnesses:
  - input_batch.condense
expires:
  release: "0.35.0rc1"  # it may not be the first
