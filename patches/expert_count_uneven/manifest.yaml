id: expert-count-uneven
summary: Lets a number of ranks that does not divide the experts share them.
symptom: >
  With expert parallelism the answers are garbage, or the server stops at start-up: RuntimeError:
  shape ... is invalid for input of size ....
cause: >
  vLLM gives some ranks one expert more, but vllm-ascend's exchanges find an expert's rank by a
  plain division.
severity: wrong-output
evidence: reproduced
trigger:
  - {releases: ["0.9.2", "0.10.0"], traits: [uneven-experts, custom-layer]}
  - {releases: ["0.10.1", "0.10.1.1", "0.10.2", "0.12.0"], traits: [uneven-experts]}
upstream: []
variants:
  - releases: ["0.9.2", "0.10.0"]
    fix: fix_0_9_2.py
    wraps:
      - vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__
    witnesses:
      - vllm_ascend.ops.fused_moe:fused_experts_with_all2all
  - releases: ["0.10.1", "0.10.1.1", "0.10.2"]
    fix: fix_0_10_1.py
    wraps:
      - vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__
      - vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__
    witnesses:
      - vllm.model_executor.layers.fused_moe.layer:determine_expert_map
  - releases: ["0.12.0"]
    fix: fix_0_12_0.py
    wraps:
      - vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__
    witnesses:
      - vllm_ascend.ops.fused_moe.token_dispatcher:TokenDispatcherWithAllGather.token_dispatch
expires:
  no_upstream_fix: true
