id: mtp-fused-exchange
summary: Keeps the MTP layer out of the fused W8A8 all-to-all, where idle ranks or float weights cannot follow.
symptom: >
  On A3 with "quantize": "w8a8_dynamic" in config.json, a long prompt hangs the server while another
  DP rank is idle. If the MTP layer is in float, such a prompt kills the engine in any layout.
cause: >
  Beyond MC2's capacity the drafter takes the model's fused kernel. Only its idle step falls back to
  the plain all-to-all.
severity: hang
evidence: reproduced
trigger:
  - {soc: a3, expert_parallel: true, min_dp: 2, max_ranks: 16, traits: [mtp, fused-all-to-all]}
  - {soc: a3, expert_parallel: true, max_ranks: 16, traits: [float-mtp, fused-all-to-all]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4947
since: "0.12.0rc1"
expires:
  release: "0.13.0rc1"
