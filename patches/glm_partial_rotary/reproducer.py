"""GLM-4.5 rotates half of each head. StableLM, a dense model, rotates a quarter."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.published import GLM, as_published

_STABLELM = {
    "architectures": ["StableLmForCausalLM"],
    "model_type": "stablelm",
    "hidden_size": 2048,
    "intermediate_size": 5632,
    "max_position_embeddings": 4096,
    "num_attention_heads": 32,
    "num_hidden_layers": 24,
    "num_key_value_heads": 32,
    "partial_rotary_factor": 0.25,
    "torch_dtype": "bfloat16",
    "vocab_size": 100352,
}
CASES = [
    Case(as_published(tiny("qwen3", dtype="bfloat16", eager=False), _STABLELM)),
    Case(as_published(tiny("glm4_moe", dtype="bfloat16"), GLM), releases=">=0.10", alone=False),
]
