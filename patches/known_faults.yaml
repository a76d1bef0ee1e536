# Faults that have no patch, for `audit`. Triggers are written as in a manifest. Evidence is
# `reproduced` on the emulator, `read` from the source alone, or the breach of a `contract` that
# hardware may forgive.

- id: torchair-not-covered
  summary: No patch is applied under TorchAir graphs to a model without MLA. Qwen3-MoE does not start
    under them on 0.10.2rc1 and 0.11.0.
  severity: not-covered
  evidence: reproduced
  trigger:
    - {traits: [torchair], without: [mla], dense_too: true}
  workaround: Take torchair_graph_config out of --additional-config. The model then runs in ACL graphs.
  unpatched_because: Upstream calls this path experimental, and the emulator lacks its cache operator.
  upstream: []

- id: torchair-drafts
  summary: TorchAir's graphs have a row for each draft, and the attention of a step without drafts does
    not fill them. The server stops.
  severity: crash
  evidence: reproduced
  trigger:
    - {traits: [torchair, ngram], dense_too: true}
    - {releases: "<0.10", traits: [torchair, speculation], dense_too: true}
  workaround: Take --speculative-config out, or use --enforce-eager. MTP works under TorchAir from
    0.10.0rc1 on.
  unpatched_because: It is a missing feature, and the server stops at once.
  upstream: []

- id: torchair-eplb-on-few-ranks
  summary: On fewer than 16 ranks a decode takes all-to-all, which no TorchAir graph can hold.
  severity: crash
  evidence: read
  trigger:
    - {traits: [torchair, eplb], expert_parallel: true, min_ranks: 2, max_ranks: 15}
  workaround: Switch EPLB off, or use 16 ranks or more.
  unpatched_because: Without EPLB those steps take all-gather, which would count each replica.
  upstream: []

- id: torchair-head-count
  summary: The server stops with "The allowed number of queries per kv when enabling both MLA and Graph
    mode only support {32, 64, 128}".
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: "<0.10", traits: [torchair, mla], without: [graph-heads]}
  workaround: Lower the tensor parallel size until each rank has 32 heads, or use --enforce-eager.
  unpatched_because: Upstream refuses it on purpose, and says so at start-up.
  upstream: []

- id: shared-expert-dp-takes-torchair
  summary: With enable_shared_expert_dp this release runs TorchAir's worker and model classes, which most
    patches do not reach. Beside FlashComm1 it stops at start-up.
  severity: not-covered
  evidence: reproduced
  trigger:
    - {releases: "==0.11.0", expert_parallel: true, traits: [shared-expert-dp], without: [torchair]}
  workaround: Switch enable_shared_expert_dp off. FlashComm1 alone also keeps a shared expert whole.
  unpatched_because: No patch is proved on TorchAir's classes.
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
  unpatched_because: Only the operator's manual states that limit. The device may forgive it.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/3254]

- id: v0-engine-not-covered
  summary: No patch is applied on the V0 engine, and nothing is known of its faults.
  severity: not-covered
  evidence: read
  trigger:
    - {traits: [v0], dense_too: true}
  workaround: Unset VLLM_USE_V1.
  unpatched_because: Upstream has removed this engine, and no patch is proved on it.
  upstream: []

- id: deepseek-acl-graph
  summary: The server stops with "ACL Graph does not support deepseek".
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: "<0.11", models: [deepseek_v2,
       deepseek_v3], eager: false, without: [torchair, v0]}
  workaround: Add --enforce-eager.
  unpatched_because: Upstream refuses it on purpose, and says so at start-up.
  upstream: []

- id: async-scheduling-refused
  summary: vLLM refuses async scheduling beside a pipeline or ngram speculation, and before 0.12.0
    beside any speculation.
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: ">=0.10,<0.18", traits: [async], min_pp: 2, dense_too: true}
    - {releases: ">=0.10", traits: [async, ngram], dense_too: true}
    - {releases: ">=0.10,<0.12", traits: [async, speculation], dense_too: true}
  workaround: Take --async-scheduling out.
  unpatched_because: Upstream refuses it on purpose, and says so at start-up.
  upstream: []

- id: recompute-scheduler-refused
  summary: vllm-ascend refuses the recompute scheduler where prefill and decode share a node.
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: ">=0.18", traits: [recompute-scheduler], without: [one-side], dense_too: true}
  workaround: Take recompute_scheduler_enable out of --additional-config.
  unpatched_because: Upstream's own error says so.
  upstream: []

- id: finegrained-tp-refused
  summary: vllm-ascend cuts the embedding or o_proj over DP ranks only with the recompute scheduler,
    which only a decode node takes.
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: ">=0.23", traits: [embedding-or-oproj-tp], without: [recompute-scheduler]}
  workaround: Take those two sizes out, or on a decode node set recompute_scheduler_enable.
  unpatched_because: Upstream's own error says so.
  upstream: []

- id: mlp-tp-group-lost
  summary: With mlp_tensor_parallel_size the server stops with "mlp group is not initialized".
  severity: crash
  evidence: reproduced
  trigger:
    - {releases: "==0.12.0", traits: [mlp-tp]}
  workaround: Take that size out of finegrained_tp_config. The answers are the same without it.
  unpatched_because: It is an optional switch, and the server stops at start-up.
  upstream: []

- id: finegrained-tp-on-decode-node
  summary: A decode node's DP ranks may skip comparing their lengths. A layer that is cut over those
    ranks then gathers unequal parts.
  severity: hang
  evidence: read
  trigger:
    - {releases: ">=0.12,<0.23", min_dp: 2, traits: [kv-consumer, embedding-or-oproj-tp]}
    - {releases: ">=0.12", min_dp: 2, traits: [kv-consumer, mlp-tp]}
  workaround: Take those sizes out of finegrained_tp_config, or capture graphs of one size only.
  unpatched_because: No run has these settings on a decode node, so none proves a fix.
  upstream: []

- id: graph-sizes-with-drafts
  summary: The server stops with "each graph size must be an integer multiple of
    (num_speculative_tokens + 1)".
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: "==0.11.0", eager: false, traits: [odd-graphs], dense_too: true}
  workaround: List only such multiples in cudagraph_capture_sizes.
  unpatched_because: Upstream refuses it on purpose, and says so at start-up.
  upstream: []

- id: flex-olmo-quantized
  summary: vLLM builds FlexOlmo's experts in float only.
  severity: refused
  evidence: reproduced
  trigger:
    - {models: [flex_olmo], quantized: true}
  workaround: Serve the float checkpoint.
  unpatched_because: It is a missing feature, and the server stops at start-up.
  upstream: []

- id: recurrent-layers
  summary: Kimi Linear has layers with a recurrent state, for which vLLM has only CUDA and Triton
    kernels. No run has shown whether it starts.
  severity: crash
  evidence: read
  trigger:
    - {models: [kimi_linear]}
  workaround: Look for a later release in vllm-ascend's list of supported models.
  unpatched_because: It would take new device kernels.
  upstream: []

- id: quantized-gelu-experts
  summary: Quantized experts always run SwiGLU, whatever the model's activation is.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.18", quantized: true, models: [gemma4, gemma4_text, grok-1]}
  workaround: Serve the float checkpoint.
  unpatched_because: No run has these models, so none proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/11732]

- id: lightning-attention
  summary: MiniMax-Text-01 and M1 run vLLM's Triton kernels for linear attention. In Triton's
    interpreter, on 0.23.0, the answers differed from the reference's by 0.36. The cause is not known.
  severity: wrong-output
  evidence: reproduced
  trigger:
    - {releases: ">=0.18", models: [minimax, minimax_m1, minimax_text_01]}
  workaround: Compare its answers with those of another engine before you serve it.
  unpatched_because: Linear attention is not checked.
  upstream: []

- id: state-space-layers
  summary: Hybrid Granite stops in its Mamba layers. On 0.23.0 the runner never sets up the kernel
    for their decode steps ("Mamba SSU backend has not been initialized").
  severity: crash
  evidence: reproduced
  trigger:
    - {releases: ">=0.18", models: [granitemoehybrid], traits: [state-space]}
  workaround: Look for a later release in vllm-ascend's list of supported models.
  unpatched_because: It would take new device kernels.
  upstream: []

- id: lora-kernels-in-bfloat16
  summary: The host's side of LoRA's kernels is built without bfloat16, so an adapter may do nothing.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.10,<0.13", traits: [lora], dtypes: [bfloat16], dense_too: true}
  workaround: Add --dtype float16, or merge the adapter into the checkpoint.
  unpatched_because: The fault is in compiled code, and depends on the compiler that built it.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/4141]

- id: deepseek-without-lora
  summary: The server stops with "does not support LoRA yet".
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: "<0.10.2", traits: [lora], models: [deepseek_v2, deepseek_v3, kimi_k2]}
  workaround: Merge the adapter into the checkpoint.
  unpatched_because: It is a missing feature, and the server says so at start-up.
  upstream: []

- id: indexer-rotation
  summary: DeepSeek-V3.2's indexer rotates pairs of neighbours, not halves, and so picks other tokens
    from a context of over 2048. 0.13.0 does that only without triton-ascend, which its image has.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.11,<0.13", models: [deepseek_v32]}
  workaround: Use 0.13.0 with triton-ascend.
  unpatched_because: The emulator has no sparse attention, so no run proves a fix.
  upstream:
    - https://github.com/vllm-project/vllm-ascend/pull/4641
    - https://github.com/vllm-project/vllm-ascend/pull/7341

- id: one-slot-mapping-for-all-caches
  summary: Qwen3-Next's two kinds of layers share one buffer of cache slots, so full attention may
    store its keys in the slots of linear attention.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: "==0.11.0", models: [qwen3_next]}
  workaround: Use 0.13.0.
  unpatched_because: Its linear attention does not run on the emulator before 0.13.0, so no run proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/3572]

- id: attention-workspace-freed
  summary: A full graph holds attention's workspace only weakly during its capture, so a later layer may
    get the same memory.
  severity: wrong-output
  evidence: contract
  trigger:
    - {releases: "==0.11.0", eager: false, traits: [full-graph], dense_too: true}
  workaround: Use piecewise graphs.
  unpatched_because: The emulator's attention uses no workspace, so no run proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/5522]

- id: eplb-load-miscounted
  summary: In graph mode the experts' load may be added up wrongly, so dynamic EPLB balances badly. The
    answers stay right.
  severity: not-covered
  evidence: contract
  trigger:
    - {releases: ">=0.11,<0.13", eager: false, eplb: [dynamic, record]}
  workaround: Use 0.13.0, or an expert map that was recorded with --enforce-eager.
  unpatched_because: Upstream wrote += as add_(). Those are one operator in torch, so no run can tell them apart.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/6182]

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
  unpatched_because: Only an optional switch leads here, and upstream has removed it.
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
  unpatched_because: Only an optional switch leads here, and unsetting it is the fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/2791]

- id: all-gather-switch-under-dp
  summary: With the switch on, nothing gathers the DP ranks, and routing gets no logits.
  severity: crash
  evidence: read
  trigger:
    - {variables: [VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP], expert_parallel: true, min_dp: 2,
       traits: [custom-layer, 256-experts]}
  workaround: Unset VLLM_ENABLE_FUSED_EXPERTS_ALLGATHER_EP.
  unpatched_because: Only an optional switch leads here, and unsetting it is the fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/2849]

- id: mc2-takes-stages-for-tp
  summary: MC2 takes the number of pipeline stages for a tensor-parallel size.
  severity: crash
  evidence: read
  trigger:
    - {releases: "<0.10", expert_parallel: true, min_pp: 2, min_ranks: 16, traits: [custom-layer]}
  workaround: Use one pipeline stage, or fewer than 16 ranks a stage.
  unpatched_because: It takes 32 ranks, and no run has shown it.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/1681]

- id: mc2-unequal-batches
  summary: Eager ranks enter MC2 with batches of different sizes, and tell it that all are equal.
  severity: hang
  evidence: contract
  trigger:
    - {releases: "<0.10", expert_parallel: true, min_dp: 2, min_ranks: 16, traits: [custom-layer],
       without: [torchair]}
  workaround: Keep --max-num-seqs at or below the TP size, to which each batch is padded.
  unpatched_because: We know of no report from hardware, and the device may forgive it.
  upstream: []

- id: context-parallel-order
  summary: All-gather undoes data and context parallelism in the wrong order.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.12", min_dp: 2, traits: [context-parallel]}
  workaround: Use data parallelism or prefill context parallelism, not both.
  unpatched_because: No run has context parallelism, so none proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/11921]

- id: context-parallel-pipeline
  summary: Each pipeline stage puts its output back in the prompt's order, but only the last one's is a
    tensor.
  severity: crash
  evidence: read
  trigger:
    - {releases: ">=0.12,!=0.18.0", min_pp: 2, traits: [context-parallel], dense_too: true}
  workaround: Use pipeline stages or prefill context parallelism, not both.
  unpatched_because: No run has context parallelism, so none proves a fix.
  upstream:
    - https://github.com/vllm-project/vllm-ascend/pull/5416
    - https://github.com/vllm-project/vllm-ascend/pull/11401

- id: context-parallel-padding
  summary: With decode context parallelism, a prefill takes the rows that pad it for DP as keys. MLA
    does not.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.12,<0.18", min_dp: 2, traits: [decode-context-parallel], dense_too: true,
       except_models: [deepseek_v2, deepseek_v3, deepseek_v32, kimi_k2]}
  workaround: Use data parallelism or decode context parallelism, not both.
  unpatched_because: No run has context parallelism, so none proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/7012]

- id: flashcomm1-layout
  summary: The server stops, as FlashComm1 needs tensor parallelism, and expert parallelism for a
    model with experts. enable_shared_expert_dp switches FlashComm1 on.
  severity: refused
  evidence: reproduced
  trigger:
    - {releases: ">=0.12", max_tp: 1, traits: [flashcomm1], dense_too: true}
    - {releases: ">=0.12", expert_parallel: false, traits: [flashcomm1]}
  workaround: Use --tensor-parallel-size 2 or more with --enable-expert-parallel, or drop the switch.
  unpatched_because: Upstream refuses it on purpose, and says so at start-up.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/6361]

- id: flashcomm1-unadapted
  summary: FlashComm1 gives each TP rank a share of the tokens, but neither MTP's drafter nor a pipeline's
    stages know of that.
  severity: crash
  evidence: read
  trigger:
    - {releases: "==0.11.0", min_tp: 2, traits: [flashcomm1, mtp], without: [shared-expert-dp]}
    - {releases: "==0.11.0", min_tp: 2, min_pp: 2, traits: [flashcomm1]}
  workaround: Unset VLLM_ASCEND_ENABLE_FLASHCOMM1, or use 0.13.0.
  unpatched_because: Upstream added both as features later, and no run has shown it.
  upstream: []

- id: flashcomm1-static-shared-expert
  summary: FlashComm1 keeps a shared expert whole on each TP rank, but only the first rank adds the
    quant_bias of its last matrix.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.12", min_tp: 2, traits: [flashcomm1, static-shared-expert]}
  workaround: Switch FlashComm1 and shared-expert DP off, or quantize shared experts dynamically.
  unpatched_because: ModelSlim's own recipes quantize them dynamically, and no run has shown it.
  upstream: []

- id: switches-in-a-pipeline
  summary: An LM head that is cut over DP ranks knows nothing of pipeline stages. Nor, before
    0.11, does shared-expert DP, whose TP ranks hand different tokens to the next stage.
  severity: crash
  evidence: read
  trigger:
    - {releases: ">=0.10.1", min_pp: 2, min_dp: 2, traits: [lmhead-tp], dense_too: true}
    - {releases: ">=0.10.1,<0.11", min_pp: 2, min_tp: 2, expert_parallel: true,
       traits: [shared-expert-dp], models: [deepseek_v2, deepseek_v3, kimi_k2]}
  workaround: Use one pipeline stage, or drop the switch.
  unpatched_because: No published launch combines them, and no run has shown it.
  upstream: []

- id: second-stream-reads-overwritten-input
  summary: All-gather writes into the layer's input while the shared expert's stream may still
    read it.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.11,<0.13", expert_parallel: true, min_tp: 2, traits: [second-stream]}
  workaround: Switch multistream_overlap_shared_expert off.
  unpatched_because: We know of no report from hardware. Upstream changed it along with a feature.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/5482]

- id: speculation-under-dp
  summary: An idle rank's draft step differs from a busy rank's, in its number of passes (EAGLE) or its
    padding (graph mode).
  severity: hang
  evidence: read
  trigger:
    - {releases: ">=0.11,<0.18", min_dp: 2, traits: [speculation], without: [mtp, ngram]}
    - {releases: ">=0.11,<0.18", min_dp: 2, traits: [mtp], except_models: [deepseek_v3, glm4_moe]}
  workaround: Drop --speculative-config, or run the data-parallel ranks as separate servers.
  unpatched_because: No run has a draft model but the MTP layers of DeepSeek-V3 and GLM-4.5, so none
    proves a fix.
  upstream:
    - https://github.com/vllm-project/vllm-ascend/pull/4947
    - https://github.com/vllm-project/vllm-ascend/pull/5118
    - https://github.com/vllm-project/vllm-ascend/pull/5777

- id: graph-mode-beyond-sync
  summary: With a draft model or the recompute scheduler, a DP rank may replay a full graph while another runs
    eagerly. Upstream has seen that hang with HCCL_OP_EXPANSION_MODE=AIV. A prefill of more tokens
    than --max-num-seqs may also stop a rank that decodes.
  severity: hang
  evidence: contract
  trigger:
    - {releases: ">=0.11,<0.18", min_dp: 2, eager: false, traits: [full-graph, speculation],
       without: [mtp, ngram]}
    - {releases: ">=0.11", min_dp: 2, eager: false, expert_parallel: true,
       traits: [full-graph, recompute-scheduler, kv-consumer]}
  workaround: Use piecewise graphs.
  unpatched_because: No run has a separate draft model, and that scheduler is there to spare ranks the sync that
    graph-mode-not-synced relies on.
  upstream:
    - https://github.com/vllm-project/vllm-ascend/pull/6011
    - https://github.com/vllm-project/vllm-ascend/issues/13826

- id: external-launcher-empty-step
  summary: A rank with no tokens skips the collectives of the step.
  severity: hang
  evidence: read
  trigger:
    - {releases: ">=0.11,<0.18", min_dp: 2, traits: [external-launcher]}
  workaround: Use another --distributed-executor-backend.
  unpatched_because: No run has the external launcher, so none proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/6043]

- id: w4a8-per-channel-sharding
  summary: Per-channel W4A8 weights of format 1.0.0 do not load when they are cut over TP ranks.
  severity: crash
  evidence: read
  trigger:
    - {releases: ">=0.12,<0.18", expert_parallel: false, min_tp: 2, traits: [w4a8]}
  workaround: Add --enable-expert-parallel.
  unpatched_because: No run has W4A8 weights, so none proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/7090]

- id: hierarchical-mc2-arguments
  summary: MC2 is given a global batch size that its hierarchical mode is said to reject.
  severity: crash
  evidence: contract
  trigger:
    - {releases: ">=0.12", soc: a2, expert_parallel: true, min_ranks: 16, variables:
       [HCCL_INTRA_PCIE_ENABLE], variables_off: [HCCL_INTRA_ROCE_ENABLE]}
  workaround: If dispatch fails, unset both variables.
  unpatched_because: Upstream reports it only of a later mode on A3, so which arguments A2 needs is
    not known.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/8039]

- id: sequence-parallel-pass
  summary: The compiler's pass for sequence parallelism rewrites only a part of a MoE model's graph.
    Qwen3-MoE stops at start-up with "shape ... is invalid for input of size".
  severity: crash
  evidence: reproduced
  trigger:
    - {releases: ">=0.18", min_tp: 2, eager: false, traits: [sequence-parallel-pass]}
  workaround: Take enable_sp out of pass_config. For a text model, use FlashComm1 in its place.
  unpatched_because: Upstream offers this pass only for multimodal models, which no run has.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/12772]

- id: flashcomm1-vision-encoder
  summary: FlashComm1 takes the layers of Step 3's vision encoder too, which run outside a forward context.
  severity: crash
  evidence: read
  trigger:
    - {releases: ">=0.23", models: [step3p7, step3_vl], traits: [flashcomm1]}
  workaround: Switch FlashComm1 off.
  unpatched_because: No run has a multimodal model, so none proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/10941]

- id: draft-placeholder-embedded
  summary: In a decode node's first step with MTP, the token id -1 reaches the embedding.
  severity: crash
  evidence: read
  trigger:
    - {releases: "==0.18.0", traits: [mtp, kv-consumer, recompute-scheduler]}
  workaround: Take recompute_scheduler_enable out of --additional-config.
  unpatched_because: A decode node's run does not show it, so none proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/10307]

- id: step3p5-drafts
  summary: Step 3.5's drafter lacks an argument in graph mode, and FlashComm2 takes its layer too.
  severity: crash
  evidence: read
  trigger:
    - {releases: ">=0.23", models: [step3p5], eager: false, traits: [speculation]}
  workaround: Drop --speculative-config.
  unpatched_because: No transformers has a reference for this model, so no run proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/11405, https://github.com/vllm-project/vllm-ascend/pull/11433]

- id: hamming-attention-lengths
  summary: Hamming sparse attention replays a full graph with the context lengths of its capture.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.23", traits: [hamming-sparse, full-graph], dense_too: true}
  workaround: Use piecewise graphs.
  unpatched_because: No run has sparse attention, so none proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/10895]

- id: hierarchical-mc2-experts
  summary: MC2's hierarchical mode takes 512 experts at most, and more are not refused.
  severity: crash
  evidence: read
  trigger:
    - {releases: ">=0.23", expert_parallel: true, traits: [hierarchical-over-512]}
  workaround: Take enable_mc2_hierarchy_comm out of --additional-config.
  unpatched_because: The limit is the device's, and upstream's own fix only refuses the launch.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/13790]

- id: deep-sleep-expert-layout
  summary: After sleep level 2, expert weights are loaded again into the wrong layout.
  severity: wrong-output
  evidence: read
  trigger:
    - {releases: ">=0.23", quantized: false, traits: [sleep-mode]}
  workaround: Use sleep level 1, or start the server again to load new weights.
  unpatched_because: The emulator has no allocator that sleeps, so no run proves a fix.
  upstream: [https://github.com/vllm-project/vllm-ascend/pull/13012, https://github.com/vllm-project/vllm-ascend/pull/13337]
