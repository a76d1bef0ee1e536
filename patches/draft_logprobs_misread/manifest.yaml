id: draft-logprobs-misread
summary: Lets a request ask for log-probabilities beside drafts, without async scheduling.
symptom: >
  With ngram speculation, or MTP and --no-async-scheduling, a request with logprobs ends the server:
  "only integer scalar arrays can be converted to a scalar index".
cause: >
  vLLM's rejection sampler returns the log-probabilities of the kept tokens. The runner takes those
  for what an earlier vLLM returned: the row at which each request starts.
severity: crash
evidence: reproduced
trigger:
  - {traits: [speculation], without: [async], requests: [logprobs], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/7861
requires: [drafts-ignore-sampling]
witnesses:
  - vllm.v1.sample.rejection_sampler:RejectionSampler.parse_output
expires:
  release: "0.23.0"  # it may not be the first
