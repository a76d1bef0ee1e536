"""Our variables, as people type them. The kill switch loads this, so it imports next to nothing."""

from __future__ import annotations

from collections.abc import Mapping

from vllm_ascend_patches.errors import InputError

VARIABLE = "VLLM_ASCEND_PATCHES"
STRICT_VARIABLE = "VLLM_ASCEND_PATCHES_STRICT"
# Quotes come from env files; curly quotes, long dashes and invisible marks from pasted text.
_TYPING = {
    **dict.fromkeys(map(ord, "'\"`\u2018\u2019\u201c\u201d\u200b\ufeff"), ""),
    **dict.fromkeys(map(ord, "_\u2010\u2011\u2013\u2212"), "-"),
    **dict.fromkeys(map(ord, ",\uff0c"), " "),
}


def words(text: str) -> list[str]:
    return text.translate(_TYPING).lower().split()


def is_switched_off(environment: Mapping[str, str]) -> bool:
    return words(environment.get(VARIABLE, "")) == ["none"]


def is_strict(environment: Mapping[str, str]) -> bool:
    value = " ".join(words(environment.get(STRICT_VARIABLE, "")))
    if value not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
        raise InputError(f"{STRICT_VARIABLE} is {value[:80]!r}. Set it to 1 or 0.")
    return value in ("1", "true", "yes", "on")
