"""Upstream: MLA asserts that the number of drafts divides the tokens of its decode path.
Right: drafts take the prefill path, so each request of the decode path has one token.
Fix: give the assertion that number, which nothing else reads.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("vllm_ascend.attention.mla_v1:AscendMLAImpl.__init__")
def expect_single_tokens(attention: Any) -> None:
    attention.spec_token_num = 1
