# By topic, and then by range of vllm-ascend. A row has a model; DP, PP, TP, expert parallel, SoC,
# mode and type; and words of modes.py.

MTP before 0.12:
  "<0.12":
    - deepseek_v3  1 1 2  EP  a2  eager  float16   named-mtp 3-drafts chunks
    - deepseek_v3  2 1 2  EP  a3  eager  w8a8      mtp 2-drafts ascend-scheduler expert-map
    - deepseek_v3  2 1 1  -   a2  eager  w8a8      mtp 2-drafts float-mtp ascend-scheduler chunked-mla
    - deepseek_v3  2 1 1  -   a2  eager  bfloat16  mtp 2-drafts ascend-scheduler long-prompt
  ">=0.10,<0.12":
    - glm4_moe     2 1 1  EP  a3  graph  w8a8      named-mtp 2-drafts
    - glm4_moe     1 1 2  EP  a2  eager  bfloat16  mtp 2-drafts

MTP:
  ">=0.12":
    - deepseek_v3  1 1 1  -   a2  eager  float16   mtp 3-drafts edges
    - deepseek_v3  1 2 1  -   a2  eager  bfloat16  mtp
    - deepseek_v3  2 1 1  EP  a3  graph  w8a8      mtp full-decode fused-mc2 long-prompt
    - deepseek_v3  2 1 1  EP  a2  graph  float16   mtp 2-drafts unpadded-drafter chunks expert-map full-decode
    - deepseek_v3  2 1 1  EP  a3  graph  w8a8      mtp 3-drafts full-decode fused-mc2 float-mtp rebalancing async
    - deepseek_v3  2 1 2  EP  a2  graph  w8a8      mtp 2-drafts chunked-mla chunks float-mtp
    - glm4_moe     1 1 1  -   a2  graph  float16   mtp 2-drafts full-decode async edges
    - glm4_moe     2 1 1  EP  a2  graph  w8a8      mtp 2-drafts full float-mtp expert-map
    - glm4_moe     1 1 2  EP  a3  eager  w8a8-float16  mtp 3-drafts unpadded-drafter chunks
    - glm4_moe     2 1 2  EP  a3  eager  bfloat16  mtp async expert-map
  ">=0.18":  # here a full graph takes no unpadded drafter
    - deepseek_v3  2 1 1  EP  a2  graph  float16   mtp 2-drafts chunks expert-map full-decode

ngram and async scheduling:
  ">=0.9":
    - qwen3_moe    2 1 1  EP  a2  graph  w8a8      ngram 2-drafts
    - deepseek_v3  1 1 2  EP  a3  eager  float16   ngram 3-drafts
  ">=0.10":
    - qwen3_moe    1 1 2  EP  a3  graph  w8a8      async
    - deepseek_v3  2 1 1  EP  a2  eager  float16   async chunks
  ">=0.11":
    - qwen3_moe    2 1 1  EP  a3  graph  bfloat16  ngram full-decode
  ">=0.11,<0.23":
    - deepseek_v3  1 1 1  -   a2  graph  bfloat16  ngram 2-drafts full-decode
  ">=0.23":  # transformers 5 seeds another model, which needs more text to repeat itself
    - deepseek_v3  1 1 1  -   a2  graph  bfloat16  ngram 2-drafts full-decode edges

full graphs:
  ">=0.11":
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      full-decode uneven rebalancing
    - glm4_moe     2 2 1  EP  a2  graph  bfloat16  full-decode uneven
    - deepseek_v3  2 1 2  EP  a3  graph  w8a8      full-decode crowded expert-map
    - mixtral      2 1 1  EP  a3  graph  float16   full-decode uneven window lora
  ">=0.12":
    - qwen3_moe    1 1 2  EP  a2  graph  float16   full crowded chunks expert-map
    - glm4_moe     2 1 1  EP  a3  graph  w8a8      full crowded recompute-scheduler
    - deepseek_v3  2 1 1  EP  a2  graph  w8a8-float16  full uneven rebalancing
    - deepseek_v3  1 1 2  EP  a3  graph  float16   full-decode lora
  ">=0.18":  # here the recompute scheduler needs prefill and decode apart
    - glm4_moe     2 1 1  EP  a3  graph  w8a8      full crowded
  ">=0.11,<0.12":
    - deepseek_v3  2 1 1  EP  a2  graph  w8a8      mtp full-decode mlapo
  ">=0.10.2,<0.12":
    - deepseek_v3  1 1 2  EP  a2  eager  float16   lora
    - qwen2_moe    1 1 1  -   a2  eager  float16   lora-of-experts
  ">=0.9":
    - qwen3_moe    2 1 1  EP  a3  graph  float16   lora

switches:
  ">=0.10.1,<0.11":
    - deepseek_v3  2 1 2  EP  a2  eager  w8a8      shared-expert-dp mtp 2-drafts
    - glm4_moe     2 1 2  EP  a3  graph  bfloat16  shared-expert-dp ascend-scheduler flashcomm
  ">=0.10.1,<0.12":
    - deepseek_v3  2 1 1  EP  a3  eager  w8a8      lmhead-tp mtp 2-drafts
    - qwen3_moe    2 1 1  EP  a2  graph  bfloat16  lmhead-tp ascend-scheduler
  "==0.11.0":
    - glm4_moe     1 1 2  EP  a3  graph  bfloat16  ascend-scheduler flashcomm
  ">=0.11":
    - qwen3_moe    2 1 2  EP  a2  graph  w8a8      flashcomm1 rebalancing
  ">=0.12":
    - qwen2_moe    1 2 2  EP  a3  eager  float16   flashcomm1 no-nz
    - glm4_moe     1 1 2  EP  a2  eager  bfloat16  flashcomm1 mtp
    - ernie4_5_moe 2 1 2  EP  a2  eager  float16   finegrained-lmhead
    - deepseek_v3  1 1 2  EP  a3  graph  w8a8-float16  shared-expert-dp mlapo mtp 2-drafts full-decode second-stream no-nz
    - deepseek_v3  2 1 2  EP  a2  eager  w8a8      shared-expert-dp flashcomm1 mlapo mtp finegrained-lmhead no-nz
    - deepseek_v3  2 1 2  EP  a3  graph  w8a8      shared-expert-dp mtp finegrained-lmhead fused-mc2 long-prompt
    - deepseek_v3  2 1 1  EP  a3  graph  w8a8      mlapo finegrained-lmhead full-decode fused-mc2 long-prompt
  ">=0.18":
    - deepseek_v3  2 1 1  EP  a3  graph  w8a8      unfused rebalancing mtp full-decode static-kernel
    - qwen3_moe    1 1 2  EP  a2  graph  w8a8      unfused dynamic-batch chunks

as upstream's own launches:
  ">=0.10,<0.12":
    - qwen2_moe    2 1 2  EP  a2  eager  bfloat16  ascend-scheduler
  ">=0.13":
    - deepseek_v3  2 1 2  EP  a3  graph  w8a8      mtp 3-drafts full-decode async mlapo aiv balanced fused-mc2 fused-switch
    - deepseek_v3  2 1 2  EP  a2  graph  bfloat16  mtp full-decode async flashcomm1 mlapo balanced
    - qwen3_moe    2 1 2  EP  a3  graph  w8a8      async full-decode flashcomm1 aiv fused-mc2 fused-switch
    - deepseek_v3  4 1 4  EP  a3  graph  w8a8      mtp 3-drafts full-decode async mlapo aiv balanced
    - glm4_moe     2 1 1  EP  a3  graph  bfloat16  block-16
  ">=0.18":
    - deepseek_v3  2 1 2  EP  a3  graph  w8a8      mtp 3-drafts eager-drafter full-decode flashcomm1 aiv nz-layout
    - glm4_moe     2 1 2  EP  a3  graph  w8a8      float-mtp mtp 3-drafts eager-drafter full-decode shared-expert-dp balanced aiv unfused
    - qwen3_moe    2 1 2  EP  a3  graph  w8a8      full-decode flashcomm1 rebalancing 16-redundant paged-attention
    - qwen3_moe    1 1 2  EP  a3  graph  bfloat16  full-decode recording 16-redundant
  ">=0.12,<0.13":
    - deepseek_v3  4 1 4  EP  a3  graph  w8a8      mtp full-decode one-graph mlapo aiv rebalancing chunked-mla nz-layout
    - deepseek_v3  2 1 2  EP  a2  eager  w8a8      mtp mlapo chunked-mla nz-layout
    - deepseek_v3  2 1 1  EP  a3  graph  w8a8      mtp mlapo chunked-mla nz-layout
    - qwen3_moe    2 1 2  EP  a3  graph  w8a8      async full-decode one-graph flashcomm1 aiv recording 16-redundant
    - qwen3_moe    1 1 2  EP  a3  graph  w8a8      async flashcomm1 aiv recording 16-redundant
    - qwen3_moe    4 1 4  EP  a3  eager  w8a8      async flashcomm1 recording 16-redundant
    - glm4_moe     2 1 2  EP  a3  graph  bfloat16  one-graph block-16 expert-map
    - glm4_moe     2 1 8  EP  a3  eager  bfloat16  block-16 expert-map

TorchAir:
  "<0.12":
    - deepseek_v3  1 1 1  -   a2  graph  float16   cached-graph uneven all-experts
    - deepseek_v3  2 1 1  -   a3  graph  w8a8      cached-graph ascend-scheduler long-prompt
    - deepseek_v3  2 1 2  EP  a3  graph  bfloat16  torchair chunks
    - deepseek_v3  1 1 2  EP  a2  graph  w8a8-float16  torchair ascend-scheduler crowded
    - deepseek_v3  4 1 4  EP  a2  graph  w8a8      torchair ascend-scheduler
  ">=0.10,<0.12":
    - deepseek_v3  2 1 1  EP  a2  graph  w8a8      torchair mtp 2-drafts crowded
    - deepseek_v3  1 1 1  -   a3  graph  float16   cached-graph mtp 3-drafts ascend-scheduler edges

prefill and decode apart:
  ">=0.10,<0.12":
    - deepseek_v3  2 1 1  EP  a3  graph  w8a8      torchair mtp chunks decode-for-1x2-datadist
    - qwen3_moe    1 1 2  EP  a2  graph  bfloat16  ascend-scheduler decode-for-1x2-datadist
  ">=0.10.1":
    - deepseek_v3  2 1 1  EP  a3  eager  w8a8      mtp chunks decode-for-1x2-mooncake
    - deepseek_v3  2 1 2  -   a3  eager  bfloat16  prefill-for-1x2-mooncake
    - qwen3_moe    1 1 2  EP  a2  graph  bfloat16  prefill-for-2x1-mooncake
  ">=0.11":
    - qwen3_moe    2 1 1  EP  a3  graph  w8a8      full-decode decode-for-1x2-layerwise
    - deepseek_v3  1 1 2  EP  a3  eager  w8a8      mtp chunks prefill-for-2x1-layerwise
  ">=0.12":
    - glm4_moe     2 1 1  EP  a3  graph  w8a8      mtp 2-drafts full-decode async recompute-scheduler decode-for-1x2-mooncake
