id: eplb-unsupported-layout
summary: Refuses, before any weight loads, a launch that dynamic EPLB cannot serve.
symptom: >
  With pipeline stages, or without expert parallelism, the server loads all its weights and then
  dies of an AttributeError or a TypeError that does not mention EPLB.
cause: >
  The adaptor takes every layer of the model to be on this rank, to have experts and to have an
  expert map. It counts ranks across the whole world, and only the last stage counts its steps.
severity: crash
refuses: true
evidence: reproduced
trigger:
  - {eplb: [dynamic, record], min_pp: 2}
  - {releases: "<0.18", eplb: [dynamic, record], expert_parallel: false}
  - {releases: "<0.18", eplb: [dynamic, record], max_ranks: 1}
  - {releases: ">=0.13,<0.23", eplb: [dynamic, record], traits: [uneven-slots]}
  - {releases: "<0.18", eplb: [dynamic, record], except_models: [deepseek_v2, deepseek_v3, qwen3_moe]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/10486
witnesses:
  - eplb_adaptor.__init__
  - vllm_ascend.eplb.utils:get_all_moe_loads
  - vllm_ascend.eplb.utils:model_register
expires:
  # The first release that balances each pipeline stage by itself.
  release: "0.23.0rc1"
