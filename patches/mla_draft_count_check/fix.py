"""Upstream: MLA asserts that the number of drafts divides the tokens of its decode path.
Right: a request has one token there, or under TorchAir one more than its drafts.
Fix: make that number 1. Nothing else reads it.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("vllm_ascend.attention.mla_v1:AscendMLAImpl.__init__", releases="<0.10.2")
@after("vllm_ascend.torchair.torchair_mla:AscendMLATorchairImpl.__init__", releases="==0.10.1")
def expect_single_tokens(attention: Any) -> None:
    attention.spec_token_num = 1
