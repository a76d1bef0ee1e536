id: longcat-block
summary: Lets LongCat-Flash start, and gives its zero experts their share of the answer.
symptom: >
  LongCat-Flash stops at start in any layout, with TypeError: forward() missing 1 required
  positional argument: 'llama_4_scaling', or says that some weights were not initialized.
cause: >
  Its block calls DeepSeek's attention without an argument that vLLM has added there. vLLM's MoE
  layer expects the output of the zero experts apart, and vllm-ascend's adds it in, on every rank.
  transformers counts two layers in each block, and vLLM builds that many blocks.
severity: crash
evidence: reproduced
trigger:
  - {models: [longcat_flash]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/3833
witnesses:
  - vllm.model_executor.models.longcat_flash:FlashDecoderLayer.forward
  - expert_selection:_native_select_experts
  - float_method.apply
expires:
  no_upstream_fix: true
