# For each patch that the matrix's last release needs: whether the newest pair on PyPI still has
# its fault. These are model-labelled readings of the source. docs/matrix.md explains the fields.
pins: {vllm: "0.35.0", vllm-ascend: "0.35.0rc1"}
patches:
  allowed-tokens-leak:
    verdict: gone
    read: >
      Each request keeps one fixed slot, and LogitBiasState.add_request resets that slot.
  dbrx-experts:
    verdict: gone
    read: >
      vLLM has removed DBRX, and its registry names 0.34.0 as the last release with it.
  drafts-ignore-sampling:
    verdict: faulty
    at: vllm_ascend/worker/v2/spec_decode/rejection_sampler_utils.py:298
    in: _probabilistic_rejection_kernel
    cause: >
      Only the part about seeds is left: a place with a draft is decided by this random test, and a
      place without one by another kind of draw, so a seed's answer depends on which drafts had
      room. One seed should give the same token in both cases.
  drafts-in-pipeline:
    verdict: faulty
    at: vllm/v1/engine/core.py:770
    in: EngineCore.post_step
    cause: >
      Only with async scheduling off (it is on by default): this line gives the scheduler a step's
      drafts while the token that they follow is still in the pipeline, so they can be scheduled
      without it. The drafts should wait for that step's output.
  drafts-pass-end-of-reasoning:
    verdict: gone
    read: >
      The masks follow a drafted end of the reasoning, and the grammar gets the tokens behind it.
  drafts-pass-stop-string:
    verdict: gone
    read: >
      The earliest stop string wins, and the tokens and logprobs behind it are dropped.
  dynamic-batch-start:
    verdict: gone
    read: >
      The scheduler for dynamic batches is removed.
  eplb-all-gather-placement:
    verdict: faulty
    at: vllm_ascend/ops/fused_moe/eplb.py:16
    in: use_allgather_eplb
    cause: >
      Only A5 gets a replica table that all ranks share, so on A2 all-gather each rank picks its own
      replica, and a token's expert can run twice or not at all. Only this part is left: it needs
      --enable-eplb with redundant experts, and all ranks should use one table there too.
  eplb-map-file:
    verdict: gone
    read: >
      A new reader takes UTF-8, checks experts, ranks and layers, and stops with the path in the
      error if the file is missing or invalid (a byte order mark counts as invalid).
  eplb-map-recording:
    verdict: gone
    read: >
      The old recorder is removed; the new one saves placements that are really served, through a
      temporary file, and takes a bare file name.
  eplb-planner-failure:
    verdict: gone
    read: >
      A dead planner now raises an error instead of a hang, and with the STAIR policy all ranks
      gather one common plan; policies 2 and 3 are removed.
  eplb-policy-failure:
    verdict: gone
    read: >
      The old policies are removed, STAIR checks its plan, and an exception in a policy now stops
      the workers with an error instead of a hang.
  eplb-unfused-scales:
    verdict: faulty
    at: vllm_ascend/ops/fused_moe/moe_utils.py:383
    in: _prepare_dequant_swiglu_weight_scale
    cause: >
      Under MC2, this takes the first expert's scales out of EPLB's list for every activation but
      one. The scales of all local experts should be stacked, as they are for that one.
  eplb-variable-missing:
    verdict: gone
    read: >
      Nothing reads DYNAMIC_EPLB or EXPERT_MAP_RECORD; --enable-eplb turns EPLB on.
  expert-count-uneven:
    verdict: faulty
    at: vllm_ascend/ops/fused_moe/token_dispatcher.py:439
    in: TokenDispatcherWithAllGather.token_dispatch
    cause: >
      The rank's first expert is its rank times its own expert count, which is wrong when vLLM gives
      some ranks one expert more; it should come from the expert map. The all-to-all dispatcher also
      assumes equal counts (line 720), and only a launch with EPLB refuses uneven ones.
  expert-routing-rule:
    verdict: faulty
    at: vllm_ascend/ops/fused_moe/router/fused_topk_router.py:335
    in: AscendFusedTopKRouter._compute_native_routing
    cause: >
      The fused router always ranks a group by its best two experts, but a model without a bias,
      such as DeepSeek-V2, ranks by the best one. The torch router ranks by the best one even with a
      bias (grouped_topk_router.py:66), and without groups it leaves the bias in the weights (line
      118).
  finegrained-tp-uneven-tokens:
    verdict: gone
    read: >
      The MLP is cut only on a decode node in graph mode. Other launches are refused or lose the setting.
  flashcomm1-draft-inputs:
    verdict: gone
    read: >
      The drafter no longer cuts its hidden states and positions over the TP ranks.
  flashcomm1-sums-other-tokens:
    verdict: gone
    read: >
      Tokens are cut over TP ranks only in models that ask for it, no longer by layer names.
  flashcomm1-uneven-sizes:
    verdict: gone
    read: >
      The platform rounds the token limit and graph sizes up to TP, and updates the largest.
  format-not-in-release:
    verdict: faulty
    at: vllm/platforms/interface.py:1255
    in: Platform.verify_quantization
    cause: >
      Only a weak message is left: an AWQ or GPTQ checkpoint is refused early, but the error does
      not name the formats that load. It should list supported_quantization, which now includes FP8.
  fp16-moe-output-scale:
    verdict: gone
    read: >
      AscendMoERunner now gets the factor and the scale mode, and uses vLLM's float16 scaling of the
      shared output.
  grammar-backend-mixed:
    verdict: gone
    read: >
      The engine keeps one backend of each kind and takes the one that the request names.
  kv-layerwise-several-answers:
    verdict: unclear
    read: >
      Its connector still names the engine's request, but nobody has read how its proxy finds that.
  kv-prompt-logprobs:
    verdict: unclear
    read: >
      Nobody has read how its runner fills the rows of a prompt that came from another node.
  kv-from-unpatched-node:
    verdict: unclear
    read: >
      The cause is a prefill node without these patches, which is no fault of upstream's.
  kv-layerwise-unpatched-prefill:
    verdict: unclear
    read: >
      The cause is a prefill node without these patches, which is no fault of upstream's.
  llama4-chunked-attention:
    verdict: faulty
    at: vllm_ascend/attention/attention_v1.py:390
    in: AscendAttentionMetadataBuilder.build
    cause: >
      This line reads attn_state, but Llama 4's chunked builder hands over a plain
      CommonAttentionMetadata without that field, so the step fails with an AttributeError. The
      chunked metadata should keep Ascend's fields.
  lmhead-tp-logits:
    verdict: faulty
    at: vllm_ascend/worker/v2/model_runner.py:456
    in: NPUModelRunner.sample_tokens
    cause: >
      With lmhead_tensor_parallel_size, one request with prompt_logprobs no longer hangs, but this
      line raises in the worker and so ends the engine for all clients. The front end should reject
      that request, or all ranks should compute its logits together.
  longcat-block:
    verdict: faulty
    at: vllm_ascend/patch/worker/patch_deepseek_v2.py:221
    in: _deepseek_v2_mla_attention_init
    cause: >
      extract_layer_index is asked for one number, but LongCat's attention names hold two, so an
      assertion stops the start; it should take the block's number. Behind that, _ascend_FusedMoE
      builds a router that knows no zero experts (the missing argument and block count are
      repaired).
  lora-gathered-twice:
    verdict: gone
    read: >
      Only the fully sharded classes gather the first product.
  lora-in-graphs:
    verdict: unclear
    read: >
      Linear layers now use an op that is not traced, and each LoRA case has its own graph, but LoRA
      on embeddings (off by default) still reads the number of runs where a trace may freeze it.
  lora-moe-layers:
    verdict: gone
    read: >
      Experts get a wrapper with expert parallelism or a shared expert too; routers get one.
  lora-reaches-all-requests:
    verdict: gone
    read: >
      vLLM's operators in plain torch clear the rows whose index is -1.
  lora-with-mla:
    verdict: faulty
    at: vllm_ascend/attention/mla_v1.py:1171
    in: AscendMLAImpl.__init__
    cause: >
      The stop at start-up is gone, but MLA still keeps its own references to the projections from
      before LoRA wraps them, so an adapter's attention weights are loaded and then ignored. MLA
      should call the wrappers, or such an adapter should be rejected.
  mla-context-ignored:
    verdict: faulty
    at: vllm_ascend/attention/mla_v1.py:854
    in: AscendMLAMetadataBuilder.build_chunked_metadata
    cause: >
      With --no-enable-chunked-prefill this line describes no cached context, so the prefill does
      not attend to a prefix from the prefix cache. The context should be described whenever a
      request has computed tokens.
  mla-fp16-context:
    verdict: faulty
    at: vllm_ascend/attention/mla_v1.py:1829
    in: AscendMLAImpl._compute_prefill_context
    cause: >
      With --dtype float16 this buffer gets the type of the queries, which is bfloat16 by now, but
      it is filled from a float16 cache; the other keys and the values stay float16. The cache
      should be read in its own type, and all inputs of attention then converted to one type.
  mla-many-context-chunks:
    verdict: gone
    read: >
      It joins the chunks whenever it has 16 of them.
  model-routing-function:
    verdict: faulty
    at: vllm_ascend/ops/fused_moe/token_dispatcher.py:466
    in: TokenDispatcherWithAllGather.token_dispatch
    cause: >
      Llama 4's routing weight is put on the input (line 414) and then passed on here, so it also
      scales the output; MC2 and all-to-all put it on the output alone. It belongs on the input only
      (the extra argument is gone, and llama4-chunked-attention stops the model before it answers).
  mtp-chunk-next-token:
    verdict: gone
    read: >
      Behind a chunk the drafter takes the prompt's next token from next_prefill_tokens.
  mtp-fp16-scale:
    verdict: faulty
    at: vllm/model_executor/models/deepseek_v2.py:1333
    in: DeepseekV2DecoderLayer.forward
    cause: >
      In float16 every layer divides its outputs by routed_scaling_factor, but only layer 0 divides
      the residual. The MTP layer starts a residual of its own, which should be divided too.
  mtp-hy3-forgotten:
    verdict: gone
    read: >
      vllm-ascend now calls vLLM's own rules for draft models before it adds to them.
  mtp-later-drafts:
    verdict: faulty
    at: vllm_ascend/worker/v2/spec_decode/target_dependent_ar/speculator.py:893
    in: AscendTargetDependentARSpeculator._calc_next_seq_lens_cpu
    cause: >
      Where attention takes its lengths from the host, as MLA does, later drafts get a length that
      still counts the rejected tokens (line 836 does the same for full graphs). These should be
      subtracted; a comment there says that this is left out to save a wait for the device.
  mtp-not-in-release:
    verdict: unclear
    read: >
      The old error is gone, but nothing checks for a missing MTP layer: the target itself becomes
      the draft model.
  ngram-end-of-context:
    verdict: gone
    read: >
      The ngram drafter only reads the stored tokens and does not write them again.
  phimoe-head-bias:
    verdict: faulty
    at: vllm/model_executor/models/phimoe.py:542
    in: PhiMoEForCausalLM.compute_logits
    cause: >
      The logits processor is called without lm_head.bias, so the loaded bias is never added. It
      should be passed as embedding_bias.
  pipeline-absent-residual:
    verdict: gone
    read: >
      FlexOlmo (now on the Transformers backend) and Granite MoE send no residual.
  pipeline-empty-cache-group:
    verdict: gone
    read: >
      The runner skips a KV-cache group that has no layer on its stage.
  quantized-layer-lookup:
    verdict: faulty
    at: vllm/model_executor/models/deepseek_v2.py:189
    in: DeepseekAttention.__init__
    cause: >
      Only layers without a name are left: qkv_proj and o_proj of DeepSeek models without MLA get no
      prefix, so the ModelSlim lookup misses them and builds them as float, even if they are stored
      quantized. They should get their prefix; Mixtral's experts are now found in the description.
  quantized-shared-gate:
    verdict: gone
    read: >
      The W8A8 path of the shared expert now ends in _apply_output_gate, with expert_gate.
  request-values-unchecked:
    verdict: gone
    read: >
      The front end checks these token ids and empty grammars.
  routing-bias-rounded:
    verdict: faulty
    at: vllm_ascend/ops/fused_moe/router/fused_topk_router.py:313
    in: AscendFusedTopKRouter._compute_native_routing
    cause: >
      The bias is cast to the type of the router logits, but should stay in float32. DeepSeek, GLM
      and ERNIE now have float32 logits, so this is left only for models that hand over 16-bit
      logits, such as Bailing MoE V2 and V2.5.
  seed-chunked-prompt:
    verdict: gone
    read: >
      Random numbers come from the seed and the token's position; no generator is wound back.
  thinking-budget-ignored:
    verdict: gone
    read: >
      vLLM's sampler applies the budget, and vllm-ascend has a Triton kernel of its own for that.
  unpermute-undefined-row:
    verdict: faulty
    at: vllm_ascend/device/device_op.py:1156
    in: BaseDeviceAdaptor.npu_moe_token_unpermute
    cause: >
      Except on A5, the index -1 of another rank's expert becomes row 1, which a rank with fewer
      than two rows has not written; it should point at a row of zeros. The source does not show
      whether the kernel skips a row whose weight is 0.
  unsupported-model:
    verdict: faulty
    at: vllm/model_executor/layers/fused_moe/config.py:1431
    in: FusedMoEConfig.__post_init__
    cause: >
      An expert width that the ranks do not divide still ends in an assertion without a message,
      which should name the cause and a way out. Nemotron-H is not refused either, although the MoE
      code of vllm-ascend has no activation without a gate; Jamba and DBRX are removed from vLLM.
  w8a8-float16-scales:
    verdict: faulty
    at: vllm_ascend/quantization/methods/w8a8/w8a8_dynamic.py:146
    in: AscendW8A8DynamicLinearMethod.apply
    cause: >
      With --dtype float16 the int8 matmul gets weight_scale in float16, where it needs float32. The
      experts do the same with w2_weight_scale (line 579), and take their output type from it.
  w8a8-static-scale-type:
    verdict: faulty
    at: vllm_ascend/quantization/methods/w8a8/w8a8_static.py:87
    in: AscendW8A8LinearMethod.get_perchannel_param
    cause: >
      deq_scale is int64 or float32 by the launch's dtype, and the plain loader copies into it by
      value. If the checkpoint was made for the other dtype, the bits should be kept instead.
  window-one-too-wide:
    verdict: faulty
    at: vllm_ascend/attention/attention_v1.py:712
    in: AscendAttentionBackendImpl._get_fia_mask_params
    cause: >
      For causal attention the whole window is passed as pre_tokens, so a query sees one token too
      many; it should be the window minus one. The paths with sinks do the same (lines 869, 890 and
      1053), while the non-causal and diffusion paths subtract one.
