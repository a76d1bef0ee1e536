"""Each scenario needs a process of its own, as patches and imports cannot be taken back."""

import multiprocessing
import traceback

import pytest


def in_fork(function, *args):
    """The function's result, from a fork of this process."""
    ours, theirs = multiprocessing.Pipe()

    def body():
        try:
            theirs.send((function(*args), None))
        except BaseException:
            theirs.send((None, traceback.format_exc()))

    process = multiprocessing.get_context("fork").Process(target=body)
    process.start()
    theirs.close()
    try:
        assert ours.poll(300), "the fork gave no answer"
        result, failure = ours.recv()
    finally:
        process.kill()
        process.join()
    assert failure is None, failure
    return result


@pytest.fixture(scope="session")
def fork():
    # What every scenario would import, short of vLLM itself.
    import numba  # noqa: F401
    import torch._inductor.compile_fx  # noqa: F401
    import transformers.modeling_utils  # noqa: F401

    return in_fork
