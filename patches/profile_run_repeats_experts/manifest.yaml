id: profile-run-repeats-experts
summary: Gives each token of the profile run different experts, as MC2 requires.
symptom: >
  On A2 with one expert a rank, MC2 can get more rows at start-up than its output holds. The emulator stops
  there. What a device does is not known.
cause: >
  The profile run draws each token's experts with repeats, and all ranks draw the same.
severity: crash
evidence: reproduced
trigger:
  - {expert_parallel: true, soc: a2, min_ranks: 16, traits: [one-expert-a-rank]}
upstream:
  - https://github.com/vllm-project/vllm-ascend/pull/4983
witnesses:
  - runner.profile_run
  - w8a8_method.apply
since: "0.11.0rc0"
expires:
  release: "0.12.0rc1"
