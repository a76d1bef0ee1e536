# By topic, and then by range of vllm-ascend. A row has a model; DP, PP, TP, expert parallel, SoC,
# mode and type; and words of modes.py.

MTP before 0.12:
  "<0.12":
    - deepseek_v3  1 1 1  -   a2  eager  bfloat16  mtp

# ---

MTP:
  ">=0.12":
    - deepseek_v3  1 1 1  -   a2  eager  bfloat16  mtp

# ---

ngram and async scheduling:
  ">=0.9":
    - qwen3_moe    2 1 1  EP  a2  graph  w8a8      ngram 2-drafts
    - deepseek_v3  1 1 2  EP  a3  eager  float16   ngram 3-drafts
  ">=0.10":
    - qwen3_moe    1 1 2  EP  a3  graph  w8a8      async
    - deepseek_v3  2 1 1  EP  a2  eager  float16   async chunks
  ">=0.12":
    - qwen3_moe    2 1 1  EP  a3  graph  bfloat16  ngram full-decode
    - deepseek_v3  1 1 1  -   a2  graph  bfloat16  ngram 2-drafts full-decode

# ---

full graphs:
  ">=0.12":
    - qwen3_moe    1 1 1  -   a2  graph  bfloat16  full-decode

# ---

switches:
  ">=0.12":
    - qwen3_moe    1 1 2  EP  a3  eager  bfloat16  flashcomm1

# ---

as upstream's own launches:
  ">=0.10,<0.12":
    - qwen2_moe    2 1 2  EP  a2  eager  bfloat16  ascend-scheduler
  ">=0.12":
    - deepseek_v3  4 1 4  EP  a3  graph  w8a8      mtp full-decode mlapo aiv rebalancing chunked-mla nz-layout
    - deepseek_v3  2 1 2  EP  a2  eager  w8a8      mtp mlapo chunked-mla nz-layout
    - deepseek_v3  2 1 1  EP  a3  graph  w8a8      mtp mlapo chunked-mla nz-layout all-experts
    - qwen3_moe    4 1 4  EP  a3  graph  w8a8      async full-decode flashcomm1 aiv recording 16-redundant
    - qwen3_moe    1 1 2  EP  a3  graph  w8a8      async flashcomm1 aiv recording 16-redundant
    - glm4_moe     2 1 8  EP  a3  graph  bfloat16  block-16 expert-map
