"""TorchAir's stand-in compiles once, and only what the release's torch_npu can convert."""

import pytest
import torch
import torchair

from vllm_ascend_patches.emulator import meter

pytestmark = pytest.mark.releases("<0.12")


def compiled(function):
    backend = torchair.get_npu_backend(compiler_config=torchair.CompilerConfig())
    return torch.compile(function, backend=backend, fullgraph=True, dynamic=True)


def test_a_graph_is_compiled_once_also_under_the_meter():
    best = compiled(lambda x: x.topk(2).values.cumsum(0))
    with meter.recording() as events, torch.no_grad():
        answers = [best(torch.tensor([1.0, 5.0, last])).tolist() for last in (2.0, 3.0, 9.0)]
    assert answers == [[5, 7], [5, 8], [9, 14]]
    assert [each.name for each in events if each.kind == "compile"] == ["torchair"]


@pytest.mark.parametrize(
    ("function", "named"),
    [(lambda x: x.view(torch.int32), "aten.view.dtype"), (lambda x: x.roll(1), "aten.roll")],
)
def test_an_operator_without_a_converter_is_refused(function, named):
    with pytest.raises(Exception, match=f"no GE converter for {named}"), torch.no_grad():
        compiled(function)(torch.ones(3))
