import pytest
import torch

SHAPES = {
    torch.mm: [(5, 300), (300, 7)],
    torch.bmm: [(2, 5, 300), (2, 300, 7)],
    torch.addmm: [(7,), (5, 300), (300, 7)],
    torch.nn.functional.linear: [(2, 5, 300), (7, 300), (7,)],
}


@pytest.mark.parametrize("multiply", SHAPES, ids=lambda each: each.__name__)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_a_product_is_rounded_once(multiply, dtype):
    generator = torch.Generator().manual_seed(0)
    whole = [torch.randint(-9, 10, shape, generator=generator) for shape in SHAPES[multiply]]
    product = multiply(*(each.to(dtype) for each in whole))
    assert product.dtype == dtype
    assert torch.equal(product, multiply(*whole).to(dtype))


def test_the_factors_count():
    ones = torch.ones(2, 2, dtype=torch.bfloat16)
    assert torch.addmm(ones, ones, ones, beta=3, alpha=5).tolist() == [[13, 13], [13, 13]]


@pytest.mark.parametrize("other", [torch.float16, torch.float32])
def test_unlike_types_are_still_refused(other):
    with pytest.raises(RuntimeError, match="same dtype"):
        torch.ones(2, 2, dtype=torch.bfloat16) @ torch.ones(2, 2, dtype=other)
