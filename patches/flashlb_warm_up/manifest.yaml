id: flashlb-warm-up
summary: Lets dynamic EPLB start with its FlashLB policy.
symptom: >
  With eplb_policy_type 3, the workers stop at start-up: 'FlashLB' object has no attribute 'warm_up'.
cause: >
  The function that compiles the policy is called as if it were a method.
severity: crash
evidence: reproduced
trigger:
  - {eplb: [dynamic, record], traits: [flashlb]}
requires: [eplb-layer-queued-twice]
upstream: [https://github.com/vllm-project/vllm-ascend/pull/4741]
expires:
  release: "0.12.0rc1"
