"""Notes the drafts that a worker verifies, and holds each against the reference.

Wrong drafts leave the answer right, and move the share of accepted ones little.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes as _unmetered

from vllm_ascend_patches.emulator import observer
from vllm_ascend_patches.lab import reference
from vllm_ascend_patches.lab.experiment import Answer
from vllm_ascend_patches.lab.probes import watching
from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shaped import Shaped
from vllm_ascend_patches.plan.installation import is_release
from vllm_ascend_patches.runtime.hooks import Function

FILE = "drafts.jsonl"  # in the working directory, which all ranks share
_LIKELIEST = 5


def watch(worker: Any) -> None:
    """It runs in each worker, before the graphs are captured."""
    from vllm.distributed import get_pp_group, get_tp_group

    if get_tp_group().rank_in_group or not get_pp_group().is_last_rank:
        return
    runner = worker.model_runner

    @watching(runner.rejection_sampler, "forward")
    def note_drafts(original: Function, step: Any, *args: Any, **kwargs: Any) -> Any:
        result = original(step, *args, **kwargs)
        sampled: Any = getattr(result, "sampled_token_ids", result)
        _note_verified(runner, step, sampled)
        return result

    if model := getattr(runner.drafter, "model", None):

        @watching(model, "compute_logits")
        def note_logits(original: Function, *args: Any, **kwargs: Any) -> Any:
            logits = original(*args, **kwargs)
            if observer.is_capturing():  # a later drafter has them inside its graph
                observer.note_launch("note", _note_rows, [logits], {})
            else:
                _note_rows(logits)
            return logits


def _note_rows(logits: Tensor) -> None:
    with _unmetered():
        values, tokens = logits.float().log_softmax(-1).topk(_LIKELIEST)
        _note(rows=list(zip(logits.argmax(-1).tolist(), tokens.tolist(), values.tolist())))


def _note_verified(runner: Any, step: Any, sampled: Tensor) -> None:
    with _unmetered():
        drafts = iter(step.draft_token_ids.tolist())
        positions = getattr(runner.positions, "gpu", runner.positions)[step.logits_indices].tolist()
        emitted = (sampled >= 0).sum(-1).tolist()
    for request, count, tokens in zip(runner.input_batch.req_ids, step.num_draft_tokens, emitted):
        if count:
            _note(
                prompt=runner.requests[request].prompt_token_ids,
                known=positions[0] + 1,
                drafts=[next(drafts) for _ in range(count)],
                accepted=tokens - 1,
            )
        del positions[: count + 1]


def _note(**facts: Any) -> None:
    with Path(FILE).open("a") as file:
        file.write(json.dumps(facts) + "\n")


def count(
    folder: Path, checkpoint: Path, answers: Sequence[Answer], launch: Launch, tolerance: float
) -> dict[str, int]:
    """Of the drafts for these answers."""
    file = folder / FILE
    notes = list(map(json.loads, file.read_text().split("\n")[:-1])) if file.exists() else []
    texts = {tuple(each.prompt): [*each.prompt, *each.tokens] for each in answers}
    steps = [
        (text[: note["known"]], note)
        for note in notes
        # An engine that schedules ahead may verify drafts beyond an answer's end.
        if "drafts" in note and len(text := texts.get(tuple(note["prompt"]), [])) > note["known"]
    ]
    counts = {
        "scheduled": sum(len(note["drafts"]) for _, note in steps),
        "accepted": sum(note["accepted"] for _, note in steps),
    }
    if launch.runs_mtp_layer:
        # An MTP layer sees no token at the first position, which leaves its router with ties.
        # A decode node has no draft before the first token: the recompute scheduler pads that step.
        is_pair = bool(transfer.connector(launch))
        asked = [
            (context, note["drafts"])
            for context, note in steps
            if len(context) > max(2, len(note["prompt"]) if is_pair else 0)
        ]
        if is_release(">=0.18"):  # after a step off the batch, async scheduling checks blanks
            asked = [(context, drafts) for context, drafts in asked if max(drafts) > 0]
        passes_normed = launch.model in ("deepseek_v3", "hy_v3") and is_release(">=0.23")
        expected = reference.ask(
            reference.draft_log_probabilities, checkpoint, asked, passes_normed
        )
        errors = list(_errors(asked, notes, expected))
        counts.update(checked=len(errors), right=sum(error <= tolerance for error in errors))
    elif launch.speculation == "ngram" and isinstance(launch.checkpoint, Shaped):
        repeats = [note["drafts"] for context, note in steps if _repeats(context, note["drafts"])]
        counts.update(checked=counts["scheduled"], right=sum(map(len, repeats)))
    return counts


def _repeats(context: list[int], drafts: list[int]) -> bool:
    """Whichever ngram matched, its drafts have followed the context's last token before."""
    wanted = [context[-1], *drafts]
    return any(context[start : start + len(wanted)] == wanted for start in range(len(context)))


def _errors(
    asked: Sequence[tuple[list[int], list[int]]],
    notes: Sequence[Mapping[str, Any]],
    expected: Sequence[Sequence[Tensor]],
) -> Iterator[float]:
    """A draft is right if the drafter took it from a row of the reference's log-probabilities."""
    rows_of = defaultdict(list)
    for choice, tokens, values in (row for note in notes for row in note.get("rows", ())):
        rows_of[choice].append((tokens, Tensor(values)))
    for (_, drafts), rows in zip(asked, expected):
        for draft, row in zip(drafts, rows):
            gaps = [(row[tokens] - values).abs().max() for tokens, values in rows_of[draft]]
            yield min((float(gap) for gap in gaps if gap.isfinite()), default=float("inf"))
