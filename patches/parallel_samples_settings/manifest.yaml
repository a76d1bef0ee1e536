id: parallel-samples-settings
summary: Gives a request with n over 1 the model's own stop tokens.
symptom: >
  With n over 1, answers run past the further end-of-sequence tokens of generation_config.json,
  which GLM-4.5 and Qwen3 have. min_tokens lets the end-of-sequence token through, and bad_words has
  no effect.
cause: >
  The front end completes a copy of the request's settings from the model and the tokenizer. It then
  makes the n samples from the original.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [several-answers], without: [v0], dense_too: true}
upstream: []
requires: [logits-processors-ignored]
witnesses:
  - vllm.v1.engine.async_llm:AsyncLLM.add_request
expires:
  release: "0.12.0rc1"
