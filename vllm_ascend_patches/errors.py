"""Errors whose message is all that a user needs: the cause and the remedy."""


class PatchesError(Exception):
    """Never an ImportError, which vLLM takes for a missing option and swallows."""

    exit_status = 1


class InputError(PatchesError):
    """A variable, an argument or a file that cannot be used."""

    exit_status = 2


class InstallError(PatchesError):
    """A patch that was asked for cannot be put in place."""


class UnsupportedLaunchError(PatchesError):
    """This release cannot give right answers for the launch. The message says what can."""


def printable(text: str) -> str:
    """Text from outside, with terminal codes and line ends spelled out."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
