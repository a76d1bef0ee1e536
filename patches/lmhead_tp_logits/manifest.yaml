id: lmhead-tp-logits
summary: Gives each rank its own requests' logits where the LM head is cut over DP ranks.
symptom: >
  With lmhead_tensor_parallel_size, vllm-ascend 0.10.1rc1 answers with garbage. So does 0.12.0rc1
  under tensor parallelism, for a model with tied embeddings. One request with prompt_logprobs hangs
  the server. So does speculative decoding on 0.10.2rc1, once a rank goes idle.
cause: >
  vLLM 0.10.1 ignores the class that exchanges the logits, so each rank samples from its own part
  of the vocabulary. Later that class takes every head for one that is cut over DP ranks, which
  neither a tied head nor, before 0.12.0rc1, the MTP layer's is. And the ranks differ in their rows,
  or in how often they call it. To learn of prompt_logprobs, the fix all-reduces one number on the
  host in each step that has a prefill, and from 0.18.0 on in each step.
severity: wrong-output
evidence: reproduced
trigger:
  - {min_dp: 2, traits: [lmhead-tp], dense_too: true}
requires: [dp-eager-metadata-sync]
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3915
  - https://github.com/vllm-project/vllm-ascend/pull/4254
witnesses:
  - vllm_ascend.ops.vocab_parallel_embedding:AscendVocabParallelEmbedding.__init__
  - vllm_ascend.ops.vocab_parallel_embedding:AscendLogitsProcessor
since: "0.10.1rc1"
expires:
  no_upstream_fix: true
