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
  ">=0.12":
    - qwen3_moe    1 1 1  -   a2  eager  bfloat16  ngram 2-drafts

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
