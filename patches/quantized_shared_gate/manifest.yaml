id: quantized-shared-gate
summary: Applies the gate of a shared expert that is quantized.
symptom: >
  Qwen3-Next, Qwen3.5 or Qwen2-MoE answers with garbage if its shared expert is in W8A8, in any
  layout. The same model in bfloat16 is right.
cause: >
  The MoE layer runs a quantized shared expert by its own operators, and leaves out the expert_gate
  that scales the expert's output.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {models: [qwen2_moe, qwen3_5_moe, qwen3_5_moe_text, qwen3_next], quantized: true,
     traits: [shared-expert]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/18895
witnesses:
  - moe_layer._shared_experts_part2
expires:
  release: "0.35.0rc1"  # it may not be the first
