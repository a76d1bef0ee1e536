id: kv-cache-by-layer-name
summary: Gives a KV cache to attention layers that are not called self_attn.
symptom: >
  DBRX, Bailing and dense models such as GPT-2 stop at start-up: AssertionError: Some layers are not
  correctly initialized.
cause: >
  The runner tells attention from linear attention by a layer's name, and allocates nothing for
  other names.
severity: crash
evidence: reproduced
trigger:
  - {dense_too: true, models: [bailing_moe, bloom, chatglm, dbrx, exaone, falcon, gpt2, gpt_bigcode,
     gpt_neox, gptj, internlm2, jais, mpt, qwen]}
upstream: []
since: "0.10.2rc1"
expires:
  release: "0.12.0rc1"
