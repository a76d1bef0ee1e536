id: torchair-few-expert-ranks
summary: Lets TorchAir graphs run with expert parallelism on fewer than 16 ranks.
symptom: >
  With --enable-expert-parallel on 2 to 15 ranks the server stops while it compiles its graphs:
  "Could not guard on data-dependent expression", "Backend compiler exception", or an error
  about bincount.
cause: >
  Below 16 ranks a decode takes all-to-all. That reads its split sizes from the device, which no
  graph can do.
severity: crash
evidence: reproduced
trigger:
  - {traits: [torchair], expert_parallel: true, min_ranks: 2, max_ranks: 15, without: [eplb]}
upstream: []
witnesses:
  - releases: "<0.10.1"
    symbols:
      - custom_layer.forward
  - releases: ">=0.10.1,<0.12"
    symbols:
      - vllm_ascend.torchair.ops.torchair_fused_moe:TorchairAscendFusedMoE.forward
expires:
  release: "0.12.0rc1"
