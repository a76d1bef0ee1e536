id: mla-reorder-sampling
summary: Keeps each request's sampling parameters when MLA reorders the batch.
symptom: >
  With DeepSeek, a request is now and then sampled with another one's temperature, penalties, bias
  or restrictions, in a step where a new request joins.
cause: >
  MLA puts the decoding requests first. The runner has made the sampler's tensors by then, and does
  not make them again.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [sampling, logits-processor], models: [deepseek_v2, deepseek_v3, kimi_k2], without: [v0]}
upstream: []
witnesses:
  - runner._update_states
since: "0.10.1rc1"
expires:
  release: "0.10.2rc1"
