id: mtp-routing-bias
summary: Keeps a large routing bias in float32 in the MTP layer too.
symptom: >
  The MTP layer sends tokens to other experts than the model's authors meant. The answers stay
  right, but fewer drafts are accepted.
cause: >
  The MoE layer casts the bias to float16 or bfloat16. The drafter builds its model by itself, so
  routing-bias-rounded does not reach it.
severity: wrong-drafts
evidence: reproduced
trigger:
  - {dtypes: [float16, bfloat16], traits: [mtp, large-bias]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/9617
requires: [routing-bias-rounded]
witnesses:
  - vllm_ascend.spec_decode.mtp_proposer:MtpProposer.load_model
expires:
  release: "0.13.0rc2"
