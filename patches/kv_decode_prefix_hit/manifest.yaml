id: kv-decode-prefix-hit
summary: Lets a decode node find a part of a prompt in its prefix cache.
symptom: >
  The decode node dies with "Currently only support prefill with num_computed_tokens == 0", once two
  prompts start with the same block. The prefix cache is on by default.
cause: >
  Mooncake's connector expects to read every block of a prompt.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, traits: [kv-consumer, mooncake]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3609
expires:
  release: "0.11.0"  # it may not be the first
