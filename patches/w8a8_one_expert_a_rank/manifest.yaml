id: w8a8-one-expert-a-rank
summary: Keeps the scales of W8A8 tokens when each rank has one expert.
symptom: >
  A W8A8 model with as many expert-parallel ranks as experts hands npu_dynamic_quant int8 rows. A
  device may refuse them or answer with garbage.
cause: >
  After all-to-all, a rank with one expert has nothing to sort, and returns its int8 rows without
  their scales.
severity: crash
# The emulator stops because int8 rows reach an operator that is documented for floats.
evidence: contract
default: true  # it was released in the default set
trigger:
  - {releases: "<0.11", quantized: true, traits: [one-expert-a-rank]}
  - {soc: a3, quantized: true, traits: [one-expert-a-rank]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3512
since: "0.10.1rc1"
expires:
  release: "0.12.0rc1"
