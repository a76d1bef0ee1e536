"""Which of the ways in which plugins patch keep an override of ours alive."""

import functools
import sys

import pytest
import wrapt

from vllm_ascend_patches.runtime.edits import Edits
from vllm_ascend_patches.runtime.hooks import Override
from vllm_ascend_patches.runtime.readback import displaced


@pytest.fixture
def edits():
    class Layer:
        def forward(self):
            return "unpatched"

    sys.modules[__name__].Layer = Layer
    edits = Edits()
    override = Override(lambda original, self: "fixed")
    edits.install("a-patch", sys.modules[__name__], f"{__name__}:Layer.forward", override, 0)
    return edits


# Each is run as the body of another plugin's module.
PLUGINS = [
    "",
    "old = Layer.forward\nLayer.forward = lambda self: old(self)",
    "Layer.forward = (lambda old: lambda self: old(self))(Layer.forward)",
    "Layer.forward = lambda self, old=Layer.forward: old(self)",
    "Layer.old = Layer.forward\nLayer.forward = lambda self: self.old()",
    "table = {'f': Layer.forward}\nLayer.forward = lambda self: table['f'](self)",
    "Layer.forward = functools.partialmethod(lambda self, old: old(self), Layer.forward)",
    "Layer.forward = functools.cache(Layer.forward)",
    "wrapt.wrap_function_wrapper(Layer, 'forward', lambda old, self, args, kwargs: old())",
    "old = layer.forward\nlayer.forward = lambda: old()",
    "class Sub(Layer):\n def forward(self): return super().forward()\nlayer = Sub()",
    "Layer.forward = lambda self: 'theirs'",
    "old = Layer.forward\nLayer.forward = lambda self: 'theirs'",
    "Layer.forward = functools.wraps(Layer.forward)(lambda self: 'theirs')",
    "Layer.forward = Layer.forward.__wrapped__",
    "layer.forward = lambda: 'theirs'",
    "class Sub(Layer):\n def forward(self): return 'theirs'\nlayer = Sub()",
    "class Twin:\n def forward(self): return 'theirs'\nhome.Layer = Twin\nlayer = Twin()",
    "class Sub(Layer):\n def forward(self): return super().forward()\nhome.Layer = Sub",
    "class Sub(Layer):\n def forward(self): return 'theirs'\nhome.Layer = Sub\nlayer = Sub()",
]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_an_override_is_displaced_exactly_when_it_no_longer_runs(edits, plugin):
    home = sys.modules[__name__]
    names = {"__name__": "other_plugin", "functools": functools, "wrapt": wrapt, "home": home}
    names.update(Layer=home.Layer, layer=home.Layer())
    exec(plugin, names)
    answer = names["layer"].forward()
    found = list(displaced(edits, [names["layer"]]))
    assert bool(found) is (answer != "fixed")
    if answer == "theirs":
        assert "Layer.forward, which a-patch overrides, is now held by other_plugin." in found[0]
