id: prompt-logprobs-argument
summary: Lets a request ask for its prompt's log-probabilities.
symptom: >
  One request with prompt_logprobs, or with echo and logprobs, ends the engine with
  "'SchedulerOutput' object has no attribute 'get'".
cause: >
  The runner inherits vLLM's method for them, which takes the number of tokens of each request. It
  passes the scheduler's whole output.
severity: crash
evidence: reproduced
trigger:
  - {requests: [prompt-logprobs], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4998
witnesses:
  - runner.sample_tokens
  - vllm.v1.worker.gpu_model_runner:GPUModelRunner._get_prompt_logprobs_dict
since: "0.12.0rc1"
expires:
  release: "0.13.0rc1"
