"""Sums a release's right runs up as `audit` reads them: by family, the aspects of each."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import replace

from devtools.recorded import PARTS, Recorded
from vllm_ascend_patches.audit.coverage import aspects_of
from vllm_ascend_patches.lab.respelling import in_later_words
from vllm_ascend_patches.launch.aspects import family
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.plan.matrix import in_range

_BARELY_RUN = "linear attention"  # one short request on one rank vouches for no launch


def as_it_ran(launch: Launch, release: str) -> Launch:
    respelt = in_later_words(launch) if in_range(release, ">=0.18") else launch
    return replace(respelt, release=release)


def _fullest(runs: set[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A run vouches for nothing more if another had all that it had."""
    return sorted(run for run in runs if not any(set(run) < set(other) for other in runs))


def render(recorded: Recorded) -> str:
    runs = defaultdict(set)
    for part in PARTS:
        stale = {(job.case, job.side) for job in recorded.stale(part)}
        for job in recorded.jobs(part):
            # A plugin changes what runs, and other selections are not what users have.
            is_plain = job.selection.startswith("default") and not job.experiment.plugin
            if not is_plain or (job.case, job.side) in stale:
                continue
            if recorded.records[part].of(job.case)[job.side].verdict == "right":
                for server in job.experiment.launches:
                    launch = as_it_ran(server, recorded.release.name)
                    found = tuple(each for group in aspects_of(launch).values() for each in group)
                    if _BARELY_RUN not in found:
                        runs[family(launch)].add(found)
    families = [
        f'"{name}": [\n' + ",\n".join(map(json.dumps, _fullest(runs[name]))) + "\n]"
        for name in sorted(runs)
    ]
    return "{\n" + ",\n".join(families) + "\n}\n"
