id: static-kernel-with-drafts
summary: Lets static kernels run beside speculative decoding.
symptom: >
  With enable_static_kernel and a --speculative-config, a MoE model stops at start-up with "object of
  type 'NoneType' has no len()".
cause: >
  For static kernels, the MoE layer wraps vLLM's counter of layers around the length of a list. With
  drafts, vLLM finds the layers by name, and has no such list.
severity: crash
evidence: reproduced
trigger:
  - {traits: [static-kernel, speculation]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/8620
witnesses:
  - moe_layer.forward_impl
  - vllm.forward_context:create_forward_context
expires:
  release: "0.23.0"  # it may not be the first
