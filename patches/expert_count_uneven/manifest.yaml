id: expert-count-uneven
summary: Lets a number of ranks that does not divide the experts share them.
symptom: >
  With expert parallelism the answers are garbage, or the server stops at start-up: RuntimeError:
  shape ... is invalid for input of size ....
cause: >
  vLLM gives some ranks one expert more, but vllm-ascend's dispatchers find an expert's rank by a
  plain division.
severity: wrong-output
evidence: reproduced
changes_kv_cache: true
trigger:
  - {releases: "<0.10.1", traits: [uneven-experts, custom-layer]}
  - {releases: ">=0.10.1", traits: [uneven-experts]}
upstream: []
witnesses:
  - releases: "<0.10.1"
    symbols:
      - vllm_ascend.ops.fused_moe:fused_experts_with_all2all
  - releases: ">=0.10.1,<0.11"
    symbols:
      - vllm.model_executor.layers.fused_moe.layer:determine_expert_map
  - releases: ">=0.11"
    symbols:
      - token_dispatchers:TokenDispatcherWithAllGather.token_dispatch
expires:
  no_upstream_fix: true
