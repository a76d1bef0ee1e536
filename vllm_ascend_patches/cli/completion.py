"""`vllm-ascend-patches completion`"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from vllm_ascend_patches.cli.main import make_parser
from vllm_ascend_patches.plan.catalog import Catalog

_SCRIPT = """\
_vllm_ascend_patches() {{
  local words=""
  # After --, and where we offer nothing, the shell completes file names.
  [[ " ${{COMP_WORDS[*]:0:$COMP_CWORD}} " == *" -- "* ]] && return
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD-1]}}" in
{cases}
  esac
  [[ $COMP_CWORD == 1 ]] && words="{commands} --help --version"
  COMPREPLY=($(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _vllm_ascend_patches vllm-ascend-patches"""


def run(args: argparse.Namespace) -> int:
    actions = make_parser()._actions
    (commands,) = [each.choices for each in actions if isinstance(each, argparse._SubParsersAction)]
    cases = [
        f'    {pattern}) words="{" ".join(words)}" ;;'
        for name, parser in commands.items()
        for pattern, words in _cases(name, parser)
    ]
    if args.shell == "zsh":
        print("autoload -U +X compinit bashcompinit && compinit && bashcompinit")
    print(_SCRIPT.format(cases="\n".join(cases), commands=" ".join(commands)))
    return 0


def _cases(command: str, parser: argparse.ArgumentParser) -> Iterator[tuple[str, list[str]]]:
    catalog = Catalog()
    vllms = [vllm for release in catalog.releases.values() for vllm in release.vllms]
    by_metavar = {"ID": sorted(catalog.patches), "RELEASE": vllms}
    anywhere: list[str] = []
    for action in parser._actions:
        values = list(action.choices or by_metavar.get(str(action.metavar), []))
        anywhere += action.option_strings[-1:] or values
        if action.option_strings and action.nargs != 0:
            yield f'"{command} {action.option_strings[-1]}"', values
    yield f'"{command} "*', anywhere
