id: mtp-not-in-release
summary: Refuses MTP on a MoE model for which this release has none, and names those that have it.
symptom: >
  The server stops with "num_speculative_tokens was provided without speculative model", "Unknown
  speculative decoding method: ernie_mtp" or "Invalid architecture for mtp".
cause: >
  Most checkpoints have no MTP layer, and vllm-ascend cannot run some that vLLM knows, such as ERNIE's.
severity: crash
refuses: true
evidence: reproduced
trigger:
  - {releases: "<0.11", traits: [mtp], except_models: [deepseek_v3, glm4_moe]}
  - {releases: "==0.11.0", traits: [mtp], except_models: [deepseek_v3, deepseek_v32, glm4_moe]}
  - {releases: ">=0.18", traits: [mtp], models: [afmoe, dbrx, dots1, flex_olmo, gpt_oss, granitemoe,
     hunyuan_v1_moe, llama4_text, minimax_m2, mixtral, olmoe, phimoe, qwen2_moe, qwen3_moe]}
  - {releases: "==0.13.0", traits: [mtp], except_models: [deepseek_v3, deepseek_v32, ernie4_5_moe,
     glm4_moe, longcat_flash, pangu_ultra_moe, qwen3_next]}
  - {releases: "==0.12.0", traits: [mtp],
     except_models: [deepseek_v3, deepseek_v32, glm4_moe, qwen3_next]}
upstream: []
witnesses:
  - releases: "==0.13.0"  # MTP inherits it
    symbols:
      - vllm_ascend.spec_decode.eagle_proposer:EagleProposer.load_model
  - releases: "<0.10.2"
    symbols:
      - vllm_ascend.worker.mtp_proposer_v1:MtpProposer.load_model
  - releases: ">=0.10.2,<0.18"
    symbols:
      - vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model
  - releases: ">=0.18"
    symbols:
      - vllm.config.speculative:SpeculativeConfig.__post_init__
expires:
  no_upstream_fix: true
