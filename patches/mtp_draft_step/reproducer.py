"""Each draft is held against the reference's MTP layer."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_ONE_DRAFT = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp")
_TWO_DRAFTS = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp 2-drafts")
_CHUNKED = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp 2-drafts chunks")
# The long prompt comes in when the second request ends, while the first has a draft checked.
_BESIDE_A_DRAFT = _ONE_DRAFT.but(
    requests=[[Request(10, 12), Request(5, 2), Request(1040, 4)]], options={"max-num-seqs": 2}
)

CASES = [
    Case(_TWO_DRAFTS, "crash", "model.embed_tokens.weight", releases="<0.10"),
    Case(_CHUNKED, "crash", "query must have shape", releases="==0.10.0", masked=True),
    Case(_BESIDE_A_DRAFT, "crash", "out of bounds", releases="==0.10.1", masked=True),
    Case(_TWO_DRAFTS, "crash", "must match the size", releases="==0.10.2", masked=True),
    Case(_TWO_DRAFTS, "wrong-drafts", releases=">=0.11", masked=True),
    Case(
        in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 torchair mtp"),
        "wrong-drafts",
        releases=">=0.10,<0.12",
        masked=True,
        alone=False,
    ),
]
