id: lmhead-tp-logits
summary: Gives each rank its own requests' logits where the LM head is cut over DP ranks.
symptom: >
  With lmhead_tensor_parallel_size, vllm-ascend 0.10.1rc1 answers with garbage. So does 0.12.0rc1
  under tensor parallelism, for a model with tied embeddings. On 0.10.2rc1 the server hangs with
  speculative decoding, once a rank goes idle.
cause: >
  vLLM 0.10.1 ignores the class that exchanges the logits, so each rank samples from its own part
  of the vocabulary. Later that class takes every head for one that is cut over DP ranks, which
  neither a tied head nor, before 0.12.0rc1, the MTP layer's is. Before 0.12.0rc1 the ranks also
  bring it different numbers of rows, and an idle rank calls it once too often.
severity: wrong-output
evidence: reproduced
trigger:
  - {releases: "<0.10.2", min_dp: 2, traits: [lmhead-tp], dense_too: true}
  - {releases: "<0.12", min_dp: 2, traits: [lmhead-tp, speculation], dense_too: true}
  - {releases: ">=0.12", min_dp: 2, min_tp: 2, traits: [lmhead-tp, tied-head], dense_too: true}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3915
  - https://github.com/vllm-project/vllm-ascend/pull/4254
witnesses:
  - vllm_ascend.ops.vocab_parallel_embedding:AscendVocabParallelEmbedding.__init__
  - vllm_ascend.ops.vocab_parallel_embedding:AscendLogitsProcessor
since: "0.10.1rc1"
expires:
  no_upstream_fix: true
