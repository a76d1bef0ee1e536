id: request-values-unchecked
summary: Answers with status 400 where a request's values would end the engine.
symptom: >
  One request ends the engine for all clients: a token id outside the model's vocabulary in the
  prompt, in allowed_token_ids, or in stop_token_ids beside min_tokens; or an empty grammar, schema
  or regex. A negative id also fails the requests that arrive with it.
cause: >
  The front end checks token ids against the tokenizer, from above only, or not at all. It skips the
  check of an empty grammar, which the engine then fails to compile.
severity: crash
evidence: reproduced
trigger:
  - {requests: [invalid], without: [v0], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm/pull/54196
expires:
  release: "0.35.0rc1"  # it may not be the first
