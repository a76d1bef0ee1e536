id: drafts-ignore-sampling
summary: Samples each token by its request's settings under speculation, and gives its log-probabilities.
symptom: >
  With MTP or ngram speculation, answers break logit_bias, min_tokens, allowed_token_ids and
  bad_words, and a seed's answer depends on which drafts had room in a step. With MTP they also
  break penalties and min_p, and logprobs have too few rows, those of other tokens, or status 500.
cause: >
  Only the token behind a request's drafts goes through the whole sampler, and without the drafts in
  its history. The rejection sampler knows the temperature, top_k and top_p alone. vLLM 0.12.0 also
  drops the logits processors from every step. From 0.18.0 on only seeds are left, and penalties
  and min_tokens under async scheduling: vLLM rejects min_p and logit_bias there.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [sampling, logits-processor, seed, logprobs], traits: [speculation], without: [v0],
     dense_too: true}
upstream: []
requires: [ngram-draft-mask, logits-processors-ignored]
witnesses:
  - runner.execute_model
expires:
  no_upstream_fix: true
