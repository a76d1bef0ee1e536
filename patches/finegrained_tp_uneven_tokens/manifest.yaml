id: finegrained-tp-uneven-tokens
summary: Pads the DP ranks to one length where the embedding, o_proj or the MLP is cut over them.
symptom: >
  With such a size in finegrained_tp_config, the server hangs at the first eager step in which the
  DP ranks have unequal numbers of tokens. In graph mode that is any step with a long prompt.
cause: >
  Those layers gather their input over DP ranks, in parts of one size. The runner pads the ranks
  alike only for a graph. 0.23.0 does so for the embedding and o_proj too, but not for the MLP.
severity: hang
evidence: reproduced
trigger:
  - {min_dp: 2, traits: [mlp-tp]}
  - {releases: "<0.23", min_dp: 2, traits: [embedding-or-oproj-tp]}
upstream: []
since: "0.18.0"
expires:
  release: "0.35.0rc1"  # it may not be the first
