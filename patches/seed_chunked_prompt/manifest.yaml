id: seed-chunked-prompt
summary: Gives a seed the same answer however its prompt is chunked.
symptom: >
  The same request with the same seed gets another answer when the server splits its prompt
  differently, or preempts it, which depends on the other requests.
cause: >
  The runner samples after every chunk, discards the token, and winds the generator back by 4, which
  is what a draw takes on a GPU. In torch_npu's source a draw takes more.
severity: wrong-output
evidence: reproduced
trigger:
  - {requests: [seed], without: [v0], dense_too: true}
upstream: []
expires:
  release: "0.35.0rc1"  # it may not be the first
