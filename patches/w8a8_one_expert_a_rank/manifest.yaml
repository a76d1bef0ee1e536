id: w8a8-one-expert-a-rank
summary: Keeps the scales of W8A8 tokens when each rank has one expert.
symptom: >
  A W8A8 model with as many expert-parallel ranks as experts stops in npu_dynamic_quant, or answers
  with garbage.
cause: >
  After all-to-all, a rank with one expert has nothing to sort, and returns its int8 rows without
  their scales.
severity: crash
evidence: reproduced
trigger:
  - {quantized: true, traits: [one-expert-a-rank]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3512
variants:
  - releases: ["0.10.1", "0.10.1.1"]
    fix: fix_0_10_1.py
    wraps:
      - vllm_ascend.ops.moe_dispatcher.token_dispatcher:TokenDispatcherWithAll2AllV.__init__
      - vllm_ascend.ops.moe_dispatcher.token_dispatcher:TokenDispatcherWithAll2AllV._dispatch_postprocess
  - releases: ["0.10.2"]
    fix: fix_0_10_2.py
    wraps:
      - vllm_ascend.ops.moe.token_dispatcher:TokenDispatcherWithAll2AllV.__init__
      - vllm_ascend.ops.moe.token_dispatcher:TokenDispatcherWithAll2AllV._dispatch_postprocess
since: "0.10.1rc1"
expires:
  release: "0.12.0rc1"
  sources: ["0.12.0"]
