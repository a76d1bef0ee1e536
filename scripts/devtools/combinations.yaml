# The rows read as those of sweep/modes.yaml. On 16 ranks a graph takes minutes to compile, so those
# rows are eager, and rows on few ranks bring the same features together with graphs.

LLMDataDist:
  ">=0.10,<0.12":
    - deepseek_v3  2 1 8  EP  a3  eager  w8a8      chunked-mla prefill-for-1x2-datadist
    - deepseek_v3  4 1 4  EP  a3  eager  w8a8      mtp decode-for-1x4-datadist
  "==0.10.2":
    - qwen3_moe    1 1 2  -   a2  graph  bfloat16  ascend-scheduler prefill-for-1x2-datadist

Mooncake:
  "==0.11.0":
    - qwen3_moe    2 1 8  EP  a3  eager  w8a8      recording 16-redundant prefill-for-2x1-mooncake
    - qwen3_moe    4 1 4  EP  a3  eager  w8a8      expert-map decode-for-1x4-mooncake
    - qwen3_moe    2 1 8  EP  a3  eager  w8a8      prefill-for-2x1-layerwise
    - qwen3_moe    4 1 4  EP  a3  eager  w8a8      decode-for-1x4-layerwise
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      recording 16-redundant decode-for-1x2-mooncake
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      expert-map decode-for-1x2-layerwise
    - deepseek_v3  2 1 1  EP  a3  graph  w8a8      torchair decode-for-1x1-mooncake
  "==0.12.0":
    - deepseek_v3  2 1 8  EP  a3  eager  w8a8      shared-expert-dp mlapo aiv recompute-scheduler prefill-for-2x1-mooncake
    - deepseek_v3  2 1 8  EP  a3  eager  w8a8      shared-expert-dp aiv recompute-scheduler prefill-for-2x1-layerwise
    - qwen3_moe    4 1 4  EP  a3  eager  w8a8      rebalancing decode-for-1x4-mooncake
    - qwen3_moe    1 1 2  EP  a3  graph  w8a8      rebalancing prefill-for-2x1-mooncake
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      decode-for-1x2-mooncake
  "==0.13.0":
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      full-decode aiv fused-mc2 fused-decode decode-for-1x2-mooncake
    - qwen3_moe    4 1 4  EP  a3  eager  w8a8      flashcomm1 aiv fused-mc2 fused-decode async recording 16-redundant decode-for-1x4-mooncake
    - deepseek_v3  2 1 8  EP  a3  eager  w8a8      shared-expert-dp aiv recompute-scheduler prefill-for-2x1-layerwise
    - deepseek_v3  2 1 2  EP  a3  eager  w8a8      flashcomm1 aiv recompute-scheduler mtp prefill-for-2x1-mooncake
  ">=0.13":
    - qwen3_moe    2 1 8  EP  a3  eager  w8a8      flashcomm1 aiv fused-mc2 fused-switch mlapo expert-map prefill-for-2x1-mooncake
    - deepseek_v3  1 1 2  EP  a3  graph  w8a8      shared-expert-dp mlapo aiv rebalancing prefill-for-2x1-mooncake
    - qwen3_moe    1 1 2  EP  a3  graph  w8a8      flashcomm1 aiv fused-mc2 fused-decode expert-map prefill-for-2x1-mooncake
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      aiv recording 16-redundant decode-for-1x2-mooncake
  "==0.18.0":  # later, a prefill node ignores the recompute scheduler
    - deepseek_v3  2 1 8  EP  a3  eager  w8a8      shared-expert-dp aiv recompute-scheduler prefill-for-2x1-layerwise
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      full-decode aiv fused-mc2 fused-decode decode-for-1x2-mooncake
    - qwen3_moe    4 1 4  EP  a3  eager  w8a8      flashcomm1 aiv fused-mc2 fused-decode async recording 16-redundant policy-2 decode-for-1x4-mooncake
    - qwen3_moe    1 1 2  EP  a3  graph  w8a8      shared-expert-dp recompute-scheduler prefill-for-1x2-layerwise
    - glm4_moe     2 1 2  EP  a3  eager  w8a8      shared-expert-dp flashcomm1 unfused aiv async fused-switch recompute-scheduler mtp float-mtp prefill-for-2x1-mooncake
  ">=0.23":
    - deepseek_v3  2 1 8  EP  a3  eager  w8a8      shared-expert-dp unfused aiv mtp float-mtp eager-drafter prefill-for-2x1-layerwise
    - deepseek_v3  2 1 2  EP  a3  eager  w8a8      flashcomm1 mlapo aiv recompute-scheduler mtp prefill-for-2x1-layerwise
    - qwen3_moe    4 1 4  EP  a3  eager  w8a8      flashcomm1 aiv fused-mc2 fused-decode async recording 16-redundant finegrained-lmhead paged-attention recompute-scheduler decode-for-1x4-mooncake
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      full-decode aiv async mlapo rebalancing finegrained-lmhead decode-for-1x2-mooncake
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      full-decode aiv fused-mc2 fused-decode decode-for-1x2-mooncake
    - glm4_moe     2 1 2  EP  a3  graph  w8a8      mtp float-mtp eager-drafter full-decode shared-expert-dp flashcomm1 unfused aiv fused-switch recompute-scheduler decode-for-1x4-mooncake

one server:
  "==0.13.0":
    - glm4_moe     2 1 8  EP  a2  eager  bfloat16  block-16 hierarchical
    - deepseek_v3  2 1 2  EP  a2  graph  w8a8      mtp 3-drafts full-decode async mlapo aiv balanced hierarchical
  ">=0.18":
    - glm4_moe     2 1 8  EP  a3  eager  bfloat16  block-16
    - minimax_m2   1 1 16 EP  a2  eager  w8a8      async aiv flashcomm1 hierarchical chunks brief
    - minimax_m2   1 1 2  EP  a3  graph  w8a8      full-decode flashcomm1 hierarchical
  "==0.18.0":
    - deepseek_v3  16 1 1 EP  a2  eager  bfloat16  finegrained
    - deepseek_v3  2 1 1  EP  a2  graph  bfloat16  finegrained
    - deepseek_v3  2 1 8  EP  a3  eager  w8a8      rebalancing policy-3 unfused mtp float-mtp
    - deepseek_v3  1 1 2  EP  a3  graph  w8a8      rebalancing policy-3 mtp
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      full-decode rebalancing policy-2
    - deepseek_v3  2 1 2  EP  a2  graph  w8a8      mtp 3-drafts full-decode async mlapo aiv balanced hierarchical
  ">=0.23":
    - deepseek_v3  1 1 2  EP  a3  graph  w8a8      full-decode aiv async all-nz
    - deepseek_v3  1 2 2  EP  a3  graph  w8a8      aiv flashcomm1 fused-switch profiled-chunks
    - gpt_oss      1 1 2  EP  a3  graph  bfloat16  full-decode aiv window
    - hy_v3        1 1 2  EP  a3  graph  bfloat16  named-mtp aiv weight-filter
    - hy_v3        1 1 16 EP  a3  eager  bfloat16  named-mtp aiv weight-filter
