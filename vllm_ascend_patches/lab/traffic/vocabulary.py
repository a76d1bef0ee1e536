"""The tokenizer of a served model. Grammars can be written in it, and its text splits one way."""

from __future__ import annotations

import itertools
import re
import string
from collections.abc import Sequence
from pathlib import Path

from vllm_ascend_patches.launch.shaped import VOCABULARY

END = 0  # the end-of-sequence token
_SIGNS = string.ascii_uppercase + string.digits + string.punctuation
_PAIRS = map("".join, itertools.product(string.ascii_lowercase, repeat=2))
# There is no white space, so a JSON schema allows just what a regular expression can say.
WORDS = ["zz", *_SIGNS, *_PAIRS][:VOCABULARY]
REASONING = {"reasoning_start_str": "<", "reasoning_end_str": "/>"}  # as --reasoning-config


def tokens_in(text: str) -> list[int]:
    return [WORDS.index(word) for word in re.findall("[a-z]{2}|.", text)]


def write_tokenizer(folder: Path, special_words: Sequence[str] = ()) -> None:
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    words = Tokenizer(models.BPE({word: token for token, word in enumerate(WORDS)}, []))
    words.add_special_tokens(list(special_words))
    words.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    words.decoder = decoders.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=words, eos_token=WORDS[END]).save_pretrained(folder)
