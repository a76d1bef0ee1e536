from typing import NoReturn


def memcpy(*args: object) -> NoReturn:
    raise NotImplementedError("The emulator has no sleep mode")
