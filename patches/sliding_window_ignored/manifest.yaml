id: sliding-window-ignored
summary: Makes attention keep to a layer's sliding window, in prefill and in decode.
symptom: >
  A model with a sliding_window, such as Mistral, Gemma or Phi-MoE, answers wrongly once its context
  is longer than the window. On vllm-ascend 0.12.0rc1 it does so from its second token. On 0.10.1rc1
  and 0.10.2rc1 the engine can also die, at a long prompt or at a padded decode step.
cause: >
  Most steps get a plain causal mask. The others name the window as pre_tokens, which the operator
  ignores without a mask. That decode takes no padded batch, and 0.12.0rc1 drops its result.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {dense_too: true, traits: [beyond-window]}
  - {dense_too: true, releases: ">=0.10.1,!=0.11.0", traits: [window]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/2758
  - https://github.com/vllm-project/vllm-ascend/pull/2830
  - https://github.com/vllm-project/vllm-ascend/pull/6469
  - https://github.com/vllm-project/vllm-ascend/pull/8508
witnesses:
  - vllm_ascend.attention.attention_v1:AscendAttentionMetadataBuilder.build
  - runner.get_kv_cache_spec
expires:
  release: "0.20.2rc1"
