# The config.json of one published checkpoint for each model type, less what inference ignores.
# The values were written from memory, and have not been compared with the published files.
# auto_map only says that the checkpoint brings a configuration class. The lab writes its own.
afmoe:  # Trinity-Mini, with 8 of its 32 layers
  {architectures: [AfmoeForCausalLM], global_attn_every_n_layers: 4, head_dim: 128,
   hidden_size: 2048, intermediate_size: 6144,
   layer_types: [sliding_attention, sliding_attention, sliding_attention, full_attention,
                 sliding_attention, sliding_attention, sliding_attention, full_attention],
   max_position_embeddings: 131072,
   moe_intermediate_size: 1024, mup_enabled: true, n_group: 1, num_attention_heads: 32,
   num_dense_layers: 2, num_experts: 128, num_experts_per_tok: 8, num_hidden_layers: 8,
   num_key_value_heads: 4, num_shared_experts: 1, rms_norm_eps: 1.0e-5, rope_theta: 10000,
   route_norm: true, route_scale: 2.826, score_func: sigmoid, sliding_window: 2048, topk_group: 1,
   vocab_size: 200192}
dbrx:  # DBRX-Instruct
  {architectures: [DbrxForCausalLM], attn_config: {clip_qkv: 8, kv_n_heads: 8, rope_theta: 500000},
   d_model: 6144, ffn_config: {ffn_hidden_size: 10752, moe_num_experts: 16, moe_top_k: 4},
   max_seq_len: 32768, n_heads: 48, n_layers: 40, vocab_size: 100352}
deepseek_v2:  # DeepSeek-V2
  {architectures: [DeepseekV2ForCausalLM],
   auto_map: {AutoConfig: configuration_deepseek.DeepseekV2Config}, first_k_dense_replace: 1,
   hidden_size: 5120, intermediate_size: 12288, kv_lora_rank: 512, max_position_embeddings: 163840,
   moe_intermediate_size: 1536, moe_layer_freq: 1, n_group: 8, n_routed_experts: 160,
   n_shared_experts: 2, norm_topk_prob: false, num_attention_heads: 128, num_experts_per_tok: 6,
   num_hidden_layers: 60, num_key_value_heads: 128, q_lora_rank: 1536, qk_nope_head_dim: 128,
   qk_rope_head_dim: 64, rms_norm_eps: 1.0e-6,
   rope_scaling: {type: yarn, factor: 40, beta_fast: 32, beta_slow: 1, mscale: 0.707,
                  mscale_all_dim: 0.707, original_max_position_embeddings: 4096},
   rope_theta: 10000, routed_scaling_factor: 16.0, scoring_func: softmax, topk_group: 3,
   topk_method: group_limited_greedy, v_head_dim: 128, vocab_size: 102400}
deepseek_v3:  # DeepSeek-V3, less the quantization_config of its FP8 weights
  {architectures: [DeepseekV3ForCausalLM],
   auto_map: {AutoConfig: configuration_deepseek.DeepseekV3Config}, first_k_dense_replace: 3,
   hidden_size: 7168, intermediate_size: 18432, kv_lora_rank: 512, max_position_embeddings: 163840,
   moe_intermediate_size: 2048, moe_layer_freq: 1, n_group: 8, n_routed_experts: 256,
   n_shared_experts: 1, norm_topk_prob: true, num_attention_heads: 128, num_experts_per_tok: 8,
   num_hidden_layers: 61, num_key_value_heads: 128, num_nextn_predict_layers: 1, q_lora_rank: 1536,
   qk_nope_head_dim: 128, qk_rope_head_dim: 64, rms_norm_eps: 1.0e-6,
   rope_scaling: {type: yarn, factor: 40, beta_fast: 32, beta_slow: 1, mscale: 1.0,
                  mscale_all_dim: 1.0, original_max_position_embeddings: 4096},
   rope_theta: 10000, routed_scaling_factor: 2.5, scoring_func: sigmoid, topk_group: 4,
   topk_method: noaux_tc, v_head_dim: 128, vocab_size: 129280}
dots1:  # dots.llm1
  {architectures: [Dots1ForCausalLM], first_k_dense_replace: 1, hidden_size: 4096,
   intermediate_size: 10944, max_position_embeddings: 32768, moe_intermediate_size: 1408,
   moe_layer_freq: 1, n_group: 1, n_routed_experts: 128, n_shared_experts: 2, norm_topk_prob: true,
   num_attention_heads: 32, num_experts_per_tok: 6, num_hidden_layers: 62, num_key_value_heads: 32,
   rms_norm_eps: 1.0e-5, rope_theta: 10000000, routed_scaling_factor: 2.5, scoring_func: sigmoid,
   sliding_window: null, topk_group: 1, topk_method: noaux_tc, use_sliding_window: false,
   vocab_size: 152064}
ernie4_5_moe:  # ERNIE-4.5-21B-A3B
  {architectures: [Ernie4_5_MoeForCausalLM], hidden_size: 2560, intermediate_size: 12288,
   max_position_embeddings: 131072, moe_intermediate_size: 1536, moe_k: 6, moe_layer_end_index: 27,
   moe_layer_interval: 1, moe_layer_start_index: 1, moe_num_experts: 64, moe_num_shared_experts: 2,
   num_attention_heads: 20, num_hidden_layers: 28, num_key_value_heads: 4, rms_norm_eps: 1.0e-5,
   rope_theta: 500000.0, tie_word_embeddings: true, use_bias: false, vocab_size: 103424}
flex_olmo:  # FlexOlmo-7x7B
  {architectures: [FlexOlmoForCausalLM], hidden_size: 4096, intermediate_size: 11008,
   max_position_embeddings: 4096, norm_topk_prob: false, num_attention_heads: 32, num_experts: 7,
   num_experts_per_tok: 7, num_hidden_layers: 32, num_key_value_heads: 32, rms_norm_eps: 1.0e-6,
   rope_theta: 500000, vocab_size: 100352}
glm4_moe:  # GLM-4.5
  {architectures: [Glm4MoeForCausalLM], attention_bias: true, eos_token_id: [151329, 151336, 151338],
   first_k_dense_replace: 3, head_dim: 128, hidden_size: 5120, intermediate_size: 12288,
   max_position_embeddings: 131072, moe_intermediate_size: 1536, n_group: 1, n_routed_experts: 160,
   n_shared_experts: 1, norm_topk_prob: true, num_attention_heads: 96, num_experts_per_tok: 8,
   num_hidden_layers: 92, num_key_value_heads: 8, num_nextn_predict_layers: 1, pad_token_id: 151329,
   partial_rotary_factor: 0.5, rms_norm_eps: 1.0e-5, rope_theta: 1000000, routed_scaling_factor: 2.5,
   topk_group: 1, use_qk_norm: true, vocab_size: 151552}
glm4_moe_lite:  # GLM-4.7-Flash
  {architectures: [Glm4MoeLiteForCausalLM], attention_bias: false, first_k_dense_replace: 1,
   hidden_size: 2048, intermediate_size: 10240, kv_lora_rank: 512, max_position_embeddings: 202752,
   moe_intermediate_size: 1536, n_group: 1, n_routed_experts: 64, n_shared_experts: 1,
   norm_topk_prob: true, num_attention_heads: 20, num_experts_per_tok: 4, num_hidden_layers: 47,
   num_key_value_heads: 20, num_nextn_predict_layers: 1, q_lora_rank: 768, qk_nope_head_dim: 192,
   qk_rope_head_dim: 64, rms_norm_eps: 1.0e-5, rope_theta: 1000000, routed_scaling_factor: 1.8,
   topk_group: 1, topk_method: noaux_tc, v_head_dim: 256, vocab_size: 154880}
gpt_oss:  # gpt-oss-120b in bfloat16, with 4 of its 36 layers
  {architectures: [GptOssForCausalLM], attention_bias: true, experts_per_token: 4, head_dim: 64,
   hidden_size: 2880, intermediate_size: 2880,
   layer_types: [sliding_attention, full_attention, sliding_attention, full_attention],
   max_position_embeddings: 131072, num_attention_heads: 64, num_experts_per_tok: 4,
   num_hidden_layers: 4, num_key_value_heads: 8, num_local_experts: 128, rms_norm_eps: 1.0e-5,
   rope_scaling: {rope_type: yarn, factor: 32.0, beta_fast: 32.0, beta_slow: 1.0, truncate: false,
                  original_max_position_embeddings: 4096},
   rope_theta: 150000, sliding_window: 128, swiglu_limit: 7.0, vocab_size: 201088}
granitemoe:  # Granite-3.0-3B-A800M
  {architectures: [GraniteMoeForCausalLM], attention_multiplier: 0.015625, embedding_multiplier: 12.0,
   hidden_size: 1536, intermediate_size: 512, logits_scaling: 6.0, max_position_embeddings: 4096,
   num_attention_heads: 24, num_experts_per_tok: 8, num_hidden_layers: 32, num_key_value_heads: 8,
   num_local_experts: 40, residual_multiplier: 0.22, rms_norm_eps: 1.0e-6, rope_theta: 10000,
   tie_word_embeddings: true, vocab_size: 49155}
hunyuan_v1_moe:  # Hunyuan-A13B, with one number where it has the same one for each layer
  {architectures: [HunYuanMoEV1ForCausalLM], attention_bias: false, attention_head_dim: 128,
   auto_map: {AutoConfig: configuration_hunyuan.HunYuanConfig}, head_dim: 128, hidden_size: 4096,
   intermediate_size: 3072, max_position_embeddings: 32768, mlp_bias: false,
   moe_intermediate_size: 3072, moe_layer_num_skipped: 0, moe_topk: 8, norm_topk_prob: true,
   num_attention_heads: 32, num_experts: 64, num_hidden_layers: 32, num_key_value_heads: 8,
   num_shared_expert: 1, rms_norm_eps: 1.0e-5,
   rope_scaling: {type: dynamic, alpha: 1000.0, factor: 1.0, beta_fast: 32, beta_slow: 1,
                  mscale: 1.0, mscale_all_dim: 1.0},
   rope_theta: 10000.0, tie_word_embeddings: true, use_cla: false, use_mixed_mlp_moe: true,
   use_qk_norm: true, vocab_size: 128167}
hy_v3:  # Hy3-preview
  {architectures: [HYV3ForCausalLM], expert_hidden_dim: 1536, first_k_dense_replace: 1,
   head_dim: 128, hidden_size: 4096, intermediate_size: 13312, max_position_embeddings: 262144,
   moe_intermediate_size: 1536, num_attention_heads: 64, num_experts: 192, num_experts_per_tok: 8,
   num_hidden_layers: 80, num_key_value_heads: 8, num_nextn_predict_layers: 1, num_shared_experts: 1,
   qk_norm: true, rms_norm_eps: 1.0e-5, rope_parameters: {rope_type: default, rope_theta: 11158840.0},
   route_norm: true, router_scaling_factor: 2.826, vocab_size: 120832}
lfm2_moe:  # LFM2-8B-A1B
  {architectures: [Lfm2MoeForCausalLM], conv_L_cache: 3, conv_bias: false, hidden_size: 2048,
   intermediate_size: 7168,
   layer_types: [conv, conv, full_attention, conv, conv, conv, full_attention, conv, conv, conv,
                 full_attention, conv, conv, conv, full_attention, conv, conv, conv, full_attention,
                 conv, conv, full_attention, conv, conv],
   max_position_embeddings: 128000, moe_intermediate_size: 1792, norm_eps: 1.0e-5,
   norm_topk_prob: true, num_attention_heads: 32, num_dense_layers: 2, num_experts: 32,
   num_experts_per_tok: 4, num_hidden_layers: 24, num_key_value_heads: 8, rope_theta: 1000000.0,
   routed_scaling_factor: 1.0, tie_word_embeddings: true, use_expert_bias: true, vocab_size: 65536}
minimax_m2:  # MiniMax-M2, less the quantization_config of its FP8 weights
  {architectures: [MiniMaxM2ForCausalLM],
   auto_map: {AutoConfig: configuration_minimax_m2.MiniMaxM2Config}, head_dim: 128,
   hidden_size: 3072, intermediate_size: 1536, max_position_embeddings: 196608,
   num_attention_heads: 48, num_experts_per_tok: 8, num_hidden_layers: 62, num_key_value_heads: 8,
   num_local_experts: 256, partial_rotary_factor: 0.5, qk_norm_type: per_layer, rms_norm_eps: 1.0e-6,
   rope_theta: 5000000, rotary_dim: 64, scoring_func: sigmoid, shared_intermediate_size: 0,
   use_qk_norm: true, use_routing_bias: true, vocab_size: 200064}
mixtral:  # Mixtral-8x7B
  {architectures: [MixtralForCausalLM], hidden_size: 4096, intermediate_size: 14336,
   max_position_embeddings: 32768, num_attention_heads: 32, num_experts_per_tok: 2,
   num_hidden_layers: 32, num_key_value_heads: 8, num_local_experts: 8, rms_norm_eps: 1.0e-5,
   rope_theta: 1000000.0, sliding_window: null, vocab_size: 32000}
nemotron_h:  # Nemotron-3-Nano-30B-A3B
  {architectures: [NemotronHForCausalLM],
   auto_map: {AutoConfig: configuration_nemotron_h.NemotronHConfig}, chunk_size: 128, conv_kernel: 4,
   head_dim: 128, hidden_size: 2688,
   hybrid_override_pattern: MEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEMEM*EMEMEMEME,
   intermediate_size: 1856, layer_norm_epsilon: 1.0e-5, mamba_head_dim: 64, mamba_num_heads: 64,
   max_position_embeddings: 262144, mlp_hidden_act: relu2, moe_intermediate_size: 1856,
   moe_shared_expert_intermediate_size: 3712, n_group: 1, n_groups: 8, n_routed_experts: 128,
   n_shared_experts: 1, norm_topk_prob: true, num_attention_heads: 32, num_experts_per_tok: 6,
   num_hidden_layers: 52, num_key_value_heads: 2, routed_scaling_factor: 2.5, ssm_state_size: 128,
   topk_group: 1, use_mamba_kernels: false, vocab_size: 131072}
olmoe:  # OLMoE-1B-7B
  {architectures: [OlmoeForCausalLM], hidden_size: 2048, intermediate_size: 1024,
   max_position_embeddings: 4096, norm_topk_prob: false, num_attention_heads: 16, num_experts: 64,
   num_experts_per_tok: 8, num_hidden_layers: 16, num_key_value_heads: 16, rms_norm_eps: 1.0e-5,
   rope_theta: 10000.0, vocab_size: 50304}
phimoe:  # Phi-3.5-MoE, less its LongRoPE tables
  {architectures: [PhiMoEForCausalLM], attention_bias: true, hidden_size: 4096,
   intermediate_size: 6400, lm_head_bias: true, max_position_embeddings: 131072,
   num_attention_heads: 32, num_experts_per_tok: 2, num_hidden_layers: 32, num_key_value_heads: 8,
   num_local_experts: 16, rms_norm_eps: 1.0e-5, rope_theta: 10000.0, router_jitter_noise: 0.01,
   sliding_window: 131072, vocab_size: 32064}
qwen2_moe:  # Qwen1.5-MoE-A2.7B
  {architectures: [Qwen2MoeForCausalLM], decoder_sparse_step: 1, hidden_size: 2048,
   intermediate_size: 5632, max_position_embeddings: 8192, max_window_layers: 21,
   moe_intermediate_size: 1408, norm_topk_prob: false, num_attention_heads: 16, num_experts: 60,
   num_experts_per_tok: 4, num_hidden_layers: 24, num_key_value_heads: 16, rms_norm_eps: 1.0e-6,
   rope_theta: 1000000.0, shared_expert_intermediate_size: 5632, sliding_window: 32768,
   use_sliding_window: false, vocab_size: 151936}
qwen3_moe:  # Qwen3-30B-A3B
  {architectures: [Qwen3MoeForCausalLM], decoder_sparse_step: 1, head_dim: 128, hidden_size: 2048,
   intermediate_size: 6144, max_position_embeddings: 40960, max_window_layers: 48,
   mlp_only_layers: [], moe_intermediate_size: 768, norm_topk_prob: true, num_attention_heads: 32,
   num_experts: 128, num_experts_per_tok: 8, num_hidden_layers: 48, num_key_value_heads: 4,
   rms_norm_eps: 1.0e-6, rope_theta: 1000000.0, sliding_window: null, use_sliding_window: false,
   vocab_size: 151936}
