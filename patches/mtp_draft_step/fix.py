"""Upstream: the MTP drafter cuts rejected tokens out, and attends by metadata that does not fit.
Right: each draft comes from its request's whole context, in a pass that all DP ranks make alike.
Fix: draft once on the model's own batch, whose metadata fits, and then on one token per request.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, replaces, wraps
from vllm_ascend_patches.runtime.state import Scoped

if TYPE_CHECKING:
    from vllm_ascend_patches.patches.mtp_draft_step.step import Step

_IN_THE_WORKER = "vllm_ascend.worker.mtp_proposer_v1:MtpProposer"
_IN_A_PACKAGE = "vllm_ascend.spec_decode.mtp_proposer:MtpProposer"
_VLLMS_MODEL = "vllm.model_executor.models.deepseek_mtp:DeepSeekMTP"
_CONTEXT = "vllm_ascend.ascend_forward_context:set_ascend_forward_context"

_WITH_MTP = Switch()
_STEP: Scoped[Step] = Scoped()


@before("runner.load_model", releases="<0.11")
def notice_mtp(runner: Any) -> None:
    if runner.speculative_config and runner.speculative_config.method == "deepseek_mtp":
        _WITH_MTP.turn_on()


@before("runner.load_model", releases=">=0.11")
def notice_vllms_model(runner: Any) -> None:
    """Shared-expert DP takes TorchAir's model, which has another interface."""
    if not runner.ascend_config.enable_shared_expert_dp:
        notice_mtp(runner)


@wraps(f"{_VLLMS_MODEL}._rewrite_spec_layer_name", releases="<0.10")
def keep_the_embedding_in_its_layer(original: Function, model: Any, layer: int, name: str) -> Any:
    """vLLM has moved it out of the layer, and this vllm-ascend's model has not."""
    return name if "embed_tokens" in name else original(model, layer, name)


@wraps("runner.execute_model", releases="<0.11", when=_WITH_MTP)
@wraps("runner._dummy_run", releases=">=0.10,<0.11", when=_WITH_MTP)
def begin_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    with _STEP.holding(_new_step(runner)):
        return original(runner, *args, **kwargs)


@wraps("runner.execute_model", releases=">=0.11", when=_WITH_MTP)
@wraps("runner._dummy_run", releases=">=0.11", when=_WITH_MTP)
def begin_traced_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    from vllm_ascend_patches.patches.mtp_draft_step.traced_step import TracedStep

    with _STEP.holding(_torchair_step(runner) or TracedStep(runner)):
        return original(runner, *args, **kwargs)


@wraps("runner._dummy_run", releases="<0.10", when=_WITH_MTP)
def add_idle_passes(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    """This release leaves the drafter out of an idle step, and out of the profile run."""
    with _STEP.holding(step := _new_step(runner)):
        result = original(runner, *args, **kwargs)
        step.idle()
    return result


@wraps("vllm.forward_context:set_forward_context", releases="<0.10", when=_WITH_MTP)
@wraps(_CONTEXT, releases=">=0.10", when=_WITH_MTP)
@contextlib.contextmanager
def note_context(original: Function, *args: Any, **settings: Any) -> Iterator[None]:
    with original(*args, **settings):
        # A step in which only a KV connector works has no tokens, and no drafts.
        if (step := _STEP.value) and "num_tokens" in settings:
            step.follow(original, args[0], settings)
        yield


@replaces("runner._generate_mtp_token_ids", releases="<0.10.2", when=_WITH_MTP)
@replaces(f"{_IN_A_PACKAGE}.generate_token_ids", releases=">=0.10.2", when=_WITH_MTP)
def draft(owner: Any, sampled: list[list[int]], *args: Any) -> list[list[int]]:
    _, _, verified, _, _, hidden_states, metadata, *_ = args
    assert _STEP.value
    return _STEP.value.draft(sampled, verified, hidden_states, metadata)


@replaces(f"{_IN_THE_WORKER}.dummy_run", releases=">=0.10,<0.10.2", when=_WITH_MTP)
@replaces(f"{_IN_A_PACKAGE}.dummy_run", releases=">=0.10.2", when=_WITH_MTP)
def idle(drafter: Any, **_: Any) -> None:
    assert _STEP.value
    _STEP.value.idle()


def _new_step(runner: Any) -> Step:
    from vllm_ascend_patches.patches.mtp_draft_step.step import Step

    return _torchair_step(runner) or Step(runner)


def _torchair_step(runner: Any) -> Step | None:
    from vllm_ascend.ascend_config import get_ascend_config

    from vllm_ascend_patches.patches.mtp_draft_step.torchair_step import TorchairStep

    return TorchairStep(runner) if get_ascend_config().torchair_graph_config.enabled else None
