# Faults that have no patch, for `audit`. Triggers are written as in a manifest. Evidence is
# `reproduced` on the emulator, `read` from the source alone, or the breach of a `contract` that
# hardware may forgive.

- id: torchair-not-covered
  summary: No patch is applied under TorchAir graphs, and nothing is known of their faults.
  severity: not-covered
  evidence: read
  trigger:
    - {traits: [torchair], dense_too: true}
  workaround: Take torchair_graph_config out of --additional-config. DeepSeek before 0.12.0 then
    needs --enforce-eager.
  upstream: []

- id: top-k-over-1024
  summary: In a step that has both top_k and top_p, a request with no top_k gives the sampler's
    operator the vocabulary's size, and that takes at most 1024.
  severity: crash
  evidence: contract
  trigger:
    - {releases: ">=0.10,<0.11", requests: [sampling], without: [v0, plain-sampler], dense_too: true}
    - {releases: "<0.10", requests: [sampling], variables: [VLLM_ASCEND_ENABLE_TOPK_TOPP_OPTIMIZATION],
       without: [v0], dense_too: true}
  workaround: Set VLLM_ASCEND_ENABLE_TOPK_TOPP_OPTIMIZATION=0.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/3254]

- id: v0-engine-not-covered
  summary: No patch is applied on the V0 engine, and nothing is known of its faults.
  severity: not-covered
  evidence: read
  trigger:
    - {traits: [v0], dense_too: true}
  workaround: Unset VLLM_USE_V1.
  upstream: []

- id: deepseek-acl-graph
  summary: The server stops with "ACL Graph does not support deepseek".
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: "<0.12", models: [deepseek_v2,
       deepseek_v3], eager: false, without: [torchair, v0]}
  workaround: Add --enforce-eager.
  upstream: []

- id: flex-olmo-quantized
  summary: vLLM builds FlexOlmo's experts in float only.
  severity: refused
  evidence: reproduced
  trigger:
    - {models: [flex_olmo], quantized: true}
  workaround: Serve the float checkpoint.
  upstream: []

- id: recurrent-layers
  summary: Kimi Linear has layers with a recurrent state, for which vLLM has only CUDA and Triton
    kernels. No run has shown whether it starts.
  severity: crash
  evidence: read
  trigger:
    - {models: [kimi_linear]}
  workaround: Look for a later release in vllm-ascend's list of supported models.
  upstream: []

- id: window-in-full-graph
  summary: A full decode graph replays attention without the model's sliding window.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.11", eager: false, traits: [full-graph, beyond-window], dense_too: true}
  workaround: Use piecewise graphs, or a --max-model-len within the window.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/8508]

- id: lora-in-graphs
  summary: In graph mode, an adapter does not reach all the requests that name it. Early releases
    stop while they trace or capture the model.
  severity: wrong-output
  evidence: reproduced
  trigger:
    - {traits: [lora], eager: false, without: [torchair, v0], dense_too: true}
  workaround: Add --enforce-eager.
  upstream: []

- id: lora-with-mla
  summary: DeepSeek does not start with LoRA, and its attention would bypass an adapter.
  severity: crash
  evidence: read
  trigger:
    - {traits: [lora], models: [deepseek_v2, deepseek_v3, kimi_k2]}
  workaround: Merge the adapter into the checkpoint.
  upstream: []

- id: softmax-gating-switch
  summary: The switch replaces the model's routing rule with a plain softmax.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: "<0.10", variables: [SELECT_GATING_TOPK_SOTFMAX_EXPERTS], quantized: false,
       traits: [limited-groups]}
    - {releases: "<0.10", variables: [SELECT_GATING_TOPK_SOTFMAX_EXPERTS], quantized: false,
       traits: [sigmoid]}
    - {releases: "<0.10", variables: [SELECT_GATING_TOPK_SOTFMAX_EXPERTS], quantized: false,
       traits: [routing-bias]}
  workaround: Unset SELECT_GATING_TOPK_SOTFMAX_EXPERTS.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/2112]

- id: all-gather-switch-mismatch
  summary: The switch changes the communication method but not the sum over TP ranks, or the other way round.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: "<0.10.1", variables: [VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP],
       expert_parallel: true, min_tp: 2, quantized: false, traits: [custom-layer, 256-experts]}
    - {releases: ">=0.10.1,<0.10.2", variables: [VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP],
       expert_parallel: true, min_tp: 2, traits: [custom-layer, 256-experts]}
    - {releases: ">=0.10.2,<0.12", variables: [VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP], expert_parallel:
       true, min_ranks: 2, traits: [custom-layer], without: [256-experts]}
  workaround: Unset VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/2791]

- id: all-gather-switch-under-dp
  summary: With the switch on, nothing gathers the DP ranks, and routing gets no logits.
  severity: crash
  evidence: read
  trigger:
    - {variables: [VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP], expert_parallel: true, min_dp: 2,
       traits: [custom-layer, 256-experts]}
  workaround: Unset VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/2849]

- id: mc2-takes-stages-for-tp
  summary: MC2 takes the number of pipeline stages for a tensor-parallel size.
  severity: crash
  evidence: read
  trigger:
    - {releases: "<0.10", expert_parallel: true, min_pp: 2, min_ranks: 16, traits: [custom-layer]}
  workaround: Use one pipeline stage, or fewer than 16 ranks a stage.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/1681]

- id: mc2-unequal-batches
  summary: Eager ranks enter MC2 with batches of different sizes, and tell it that all are equal.
  severity: hang
  evidence: contract
  trigger:
    - {releases: "<0.10", expert_parallel: true, min_dp: 2, min_ranks: 16, traits: [custom-layer],
       without: [torchair]}
  workaround: Keep --max-num-seqs at or below the TP size, to which each batch is padded.
  upstream: []

- id: idle-rank-skips-graph
  summary: An idle rank runs eagerly while its peers replay a graph, which may hang with AIV
    collectives.
  severity: hang
  evidence: contract
  trigger:
    - {releases: ">=0.10.1,<0.12", soc: a2, eager: false, min_dp: 2, variables:
       [HCCL_OP_EXPANSION_MODE]}
  workaround: Unset HCCL_OP_EXPANSION_MODE, or add --enforce-eager.
  upstream:
    - https://github.com/vllm-project/vllm-ascend/pull/3208
    - https://github.com/vllm-project/vllm-ascend/pull/6011

- id: all-to-all-splits-read-early
  summary: With one expert per rank, all-to-all may read its split sizes before they reach the host.
  severity: hang
  evidence: contract
  trigger:
    - {releases: ">=0.10.1,<0.12", traits: [one-expert-a-rank]}
  workaround: Use fewer expert-parallel ranks than experts.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/3005]

- id: unpermute-negative-index
  summary: All-gather hands npu_moe_token_unpermute row -1 for other ranks' experts, which its
    manual does not provide for.
  severity: crash
  evidence: contract
  trigger:
    - {releases: ">=0.10.1,<0.12", soc: a2, expert_parallel: true, min_ranks: 2,
       without: [custom-layer]}
  workaround: If it gives NaN or a device error, drop --enable-expert-parallel.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/3279]

- id: unpermute-undefined-row
  summary: All-gather points other ranks' experts at row 1 with weight 0. A rank that computes fewer
    than two rows leaves that row undefined, and upstream has seen NaN.
  severity: wrong-output
  evidence: contract
  trigger:
    - {releases: ">=0.11", soc: a2, expert_parallel: true, min_ranks: 2}
  workaround: If it gives NaN, drop --enable-expert-parallel.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/10579]

- id: context-parallel-order
  summary: All-gather undoes data and context parallelism in the wrong order.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.11", min_dp: 2, traits: [context-parallel]}
  workaround: Use data parallelism or prefill context parallelism, not both.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/11921]

- id: flashcomm1-sums-other-tokens
  summary: FlashComm1 gives each TP rank other tokens. These models' MoE blocks all-reduce by
    themselves, and so add up the outputs of different tokens.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.11", min_tp: 2, traits: [flashcomm1],
       models: [dots1, hunyuan_v1_moe, kimi_linear, minimax_m2, step3_text]}
  workaround: Unset VLLM_ASCEND_ENABLE_FLASHCOMM1, and switch enable_shared_expert_dp off.
  upstream: []

- id: second-stream-reads-overwritten-input
  summary: All-gather writes into the layer's input while the shared expert's stream may still
    read it.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.11", expert_parallel: true, min_tp: 2, traits: [second-stream]}
  workaround: Switch multistream_overlap_shared_expert off.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/5482]

- id: speculation-under-dp
  summary: An idle rank's draft step differs from a busy rank's, in its communication (MTP), its number
    of passes (EAGLE) or its padding (graph mode).
  severity: hang
  evidence: read
  trigger:
    - {releases: ">=0.11", min_dp: 2, traits: [speculation]}
  workaround: Drop --speculative-config, or run the data-parallel ranks as separate servers.
  upstream:
    - https://github.com/vllm-project/vllm-ascend/pull/4947
    - https://github.com/vllm-project/vllm-ascend/pull/5118
    - https://github.com/vllm-project/vllm-ascend/pull/5777

- id: graph-mode-not-synced
  summary: A rank that replays a full graph meets one that prefills eagerly, which may hang on A2.
  severity: hang
  evidence: contract
  trigger:
    - {releases: ">=0.11", soc: a2, min_dp: 2, eager: false, traits: [full-graph]}
  workaround: Use piecewise graphs.
  upstream:
    - https://github.com/vllm-project/vllm-ascend/pull/6011
    - https://github.com/vllm-project/vllm-ascend/pull/6043

- id: external-launcher-empty-step
  summary: A rank with no tokens skips the collectives of the step.
  severity: hang
  evidence: read
  trigger:
    - {releases: ">=0.11", min_dp: 2, traits: [external-launcher]}
  workaround: Use another --distributed-executor-backend.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/6043]

- id: w4a8-per-channel-sharding
  summary: Per-channel W4A8 weights of format 1.0.0 do not load when they are cut over TP ranks.
  severity: crash
  evidence: read
  trigger:
    - {releases: ">=0.11", expert_parallel: false, min_tp: 2, traits: [w4a8]}
  workaround: Add --enable-expert-parallel.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/7090]

- id: w8a8-without-nz
  summary: The fused expert operator takes its weights as NZ format, and this switch leaves them
    plain.
  severity: wrong-output
  evidence: contract
  trigger:
    - {releases: ">=0.11", quantized: true, variables_off: [VLLM_ASCEND_ENABLE_NZ]}
  workaround: Unset VLLM_ASCEND_ENABLE_NZ.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/5199]

- id: hierarchical-mc2-arguments
  summary: MC2 is given a global batch size that its hierarchical mode is said to reject.
  severity: crash
  evidence: contract
  trigger:
    - {releases: ">=0.11", soc: a2, expert_parallel: true, min_ranks: 16, variables:
       [HCCL_INTRA_PCIE_ENABLE], variables_off: [HCCL_INTRA_ROCE_ENABLE]}
  workaround: If dispatch fails, unset both variables.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/8039]

- id: expert-buffer-too-small
  summary: The expert group's buffer is sized for one expert per token, which a large batch on fused
    all-to-all may overrun.
  severity: crash
  evidence: contract
  trigger:
    - {releases: ">=0.11", soc: a3, expert_parallel: true, min_ranks: 2, max_ranks: 16, traits:
       [fused-all-to-all]}
  workaround: Lower --max-num-batched-tokens.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/4947]

- id: eplb-load-on-second-stream
  summary: Dynamic EPLB counts load on a second stream, which upstream blames for overwritten
    memory.
  severity: wrong-output
  evidence: contract
  trigger:
    - {releases: ">=0.11", eplb: [dynamic, record]}
  workaround: Serve from a static map, recorded in a separate run.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/5529]
