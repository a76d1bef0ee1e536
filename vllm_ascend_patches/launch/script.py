"""Finds the servers in a shell script, without running it."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.launch import gaps
from vllm_ascend_patches.launch.command import Command, find_server
from vllm_ascend_patches.launch.expansion import Expander, source
from vllm_ascend_patches.launch.syntax import decode, parse
from vllm_ascend_patches.plan.files import read_bytes

_MOST_STEPS = 20_000
_TAKE_A_SCRIPT = {"bash", "sh", "eval", "ssh", "su", "tmux"}
_ONLY_MENTION = {"echo", "printf", "grep", "pgrep", "pkill"}
_CANN_SETUP = "set_env.sh"  # sets only search paths
_TOO_MUCH = "The script loops or nests without end. Give the server's own command instead."


def read_script(text: str, environment: Mapping[str, str]) -> list[Command]:
    reader = _Reader()
    scope = _Scope({name: [value] for name, value in environment.items()}, set(environment))
    try:
        reader.read(text, scope)
    except RecursionError:
        raise InputError(_TOO_MUCH) from None
    warnings = tuple(dict.fromkeys(reader.warnings))
    return [each._replace(warnings=warnings) for each in reader.servers]


@dataclass
class _Scope:
    values: dict[str, Sequence[str]]
    exported: set[str]
    folder: str = ""
    exports_all: bool = False  # set -a
    hidden: dict[str, Sequence[str] | None] = field(default_factory=dict)  # by `local`

    @property
    def expand(self) -> Expander:
        return Expander(self.values, self.assign)

    def assign(self, name: str, words: Sequence[str]) -> None:
        self.values[name] = words
        if self.exports_all:
            self.exported.add(name)

    def copy(self) -> _Scope:
        return replace(self, values=dict(self.values), exported=set(self.exported))

    def become_one_of(self, outcomes: Sequence[_Scope], choice: Node) -> None:
        """After branches of which any may have run."""
        line = choice.start_point[0] + 1
        for name in set().union(*(each.values for each in outcomes)):
            first, *others = [each.values.get(name) for each in outcomes]
            is_settled = first is not None and all(other == first for other in others)
            unsettled = [gaps.gap(f"${name} (which depends on the condition in line {line})")]
            self.values[name] = first or [] if is_settled else unsettled
        self.exported = set().union(*(each.exported for each in outcomes))


class _Reader:
    def __init__(self) -> None:
        self.servers: list[Command] = []
        self.warnings: list[str] = []
        self._functions: dict[str, Node] = {}
        self._later_words: dict[Node, list[Node]] = {}
        self._steps = 0

    def read(self, text: str, scope: _Scope) -> None:
        self._run(parse(text, self.warnings), scope)

    def _run(self, node: Node | None, scope: _Scope) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise InputError(_TOO_MUCH)
        if node is None:
            return
        if visit := getattr(self, f"_{node.type}", None):
            visit(node, scope)
            return
        for child in node.named_children:
            self._run(child, scope.copy() if node.type == "pipeline" else scope)

    def _run_each(self, nodes: Sequence[Node], scope: _Scope) -> None:
        for node in nodes:
            self._run(node, scope)

    def _run_one_of(self, branches: Sequence[Sequence[Node]], choice: Node, scope: _Scope) -> None:
        outcomes = [scope.copy() for _ in branches]
        for branch, outcome in zip(branches, outcomes):
            self._run_each(branch, outcome)
        scope.become_one_of(outcomes, choice)

    def _try(self, node: Node, scope: _Scope) -> bool | None:
        """A program is taken to succeed. Only a test may fail."""
        if node.type == "list":
            return self._list(node, scope)
        self._run(node, scope)
        return scope.expand.truth(node) if node.type == "test_command" else True

    # The methods below have the names of the parser's kinds of node.

    def _subshell(self, node: Node, scope: _Scope) -> None:
        self._run_each(node.named_children, scope.copy())

    def _function_definition(self, node: Node, scope: _Scope) -> None:
        self._functions[source(node.child_by_field_name("name"))] = node.named_children[1]

    def _variable_assignment(self, node: Node, scope: _Scope) -> None:
        name, value = source(node.children[0]), node.child_by_field_name("value")
        before = scope.values.get(name, []) if source(node.children[1]) == "+=" else []
        if value and value.type == "array":
            items = [each for each in value.named_children if each.type != "comment"]
            scope.assign(name, [*before, *scope.expand.words(items)])
        else:
            scope.assign(name, ["".join(before[:1]) + scope.expand.text(value)])

    def _declaration_command(self, node: Node, scope: _Scope) -> None:
        keyword, *rest = map(source, node.children)
        for part in node.named_children:
            name, has_value, value = scope.expand.text(part).partition("=")
            if keyword == "local":
                scope.hidden.setdefault(name, scope.values.get(name))
            if part.type == "variable_assignment":
                self._variable_assignment(part, scope)
            elif has_value:  # export "NAME=value"
                scope.assign(name, [value])
            if keyword == "export" or "-x" in rest:
                scope.exported.add(name)

    def _unset_command(self, node: Node, scope: _Scope) -> None:
        for name in map(source, node.named_children):
            scope.values.pop(name, None)
            scope.exported.discard(name)

    def _list(self, node: Node, scope: _Scope) -> bool | None:
        """Returns whether it succeeded, or None where that is not known."""
        left, right = node.named_children[0], node.named_children[-1]
        succeeded = self._try(left, scope)
        if succeeded is None:
            self._run_one_of([[right], []], node, scope)
        elif succeeded == any(child.type == "&&" for child in node.children):
            return self._try(right, scope)
        return succeeded

    def _if_statement(self, node: Node, scope: _Scope) -> None:
        clauses = [each for each in node.children if each.type in ("elif_clause", "else_clause")]
        branches: list[Sequence[Node]] = []
        for clause in (node, *clauses):
            body = [each for each in clause.named_children if each not in clauses]
            holds = clause.type == "else_clause" or scope.expand.truth(body[0])
            if holds is not False:
                branches.append(body)
            if holds:
                break
        else:
            branches.append([])
        self._run_one_of(branches, node, scope)

    def _case_statement(self, node: Node, scope: _Scope) -> None:
        value = scope.expand.text(node.child_by_field_name("value"))
        items = [each for each in node.named_children if each.type == "case_item"]
        if not gaps.has_gap(value):
            items = [item for item in items if _matches(value, item, scope)][:1]
        self._run_one_of([[item] for item in items] or [[]], node, scope)

    def _for_statement(self, node: Node, scope: _Scope) -> None:
        for word in scope.expand.words(node.children_by_field_name("value")):
            scope.assign(source(node.child_by_field_name("variable")), [word])
            self._run(node.child_by_field_name("body"), scope)

    def _c_style_for_statement(self, node: Node, scope: _Scope) -> None:
        """Counts upwards by one. Any other loop is read once, with its counter unknown."""
        head = re.match(r"for\s*\(\(\s*(\w+)", source(node))
        name, body = head[1] if head else "", node.child_by_field_name("body")
        self._run(node.child_by_field_name("initializer"), scope)
        condition = node.child_by_field_name("condition")
        counts = source(node.child_by_field_name("update")) in (f"{name}++", f"++{name}")
        if not (counts and condition and scope.expand.number(condition) is not None):
            scope.assign(name, [gaps.gap(f"${name} (a loop's counter)")])
            self._run(body, scope)
            return
        while scope.expand.number(condition):
            self._run(body, scope)
            scope.assign(name, [str((scope.expand.number(condition.children[0]) or 0) + 1)])

    def _redirected_statement(self, node: Node, scope: _Scope) -> None:
        last = body = node.child_by_field_name("body")
        while last and last.type in ("list", "pipeline"):
            last = last.named_children[-1]
        if last:  # the parser takes the words after a redirection for more files
            self._later_words[last] = [
                word
                for redirect in node.children_by_field_name("redirect")
                for word in redirect.children_by_field_name("destination")[1:]
            ]
        self._run(body, scope)

    def _command(self, node: Node, scope: _Scope) -> None:
        assignments = [part for part in node.children if part.type == "variable_assignment"]
        parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        own = scope.copy()
        for part in assignments:
            self._variable_assignment(part, own)
            own.exported.add(source(part.children[0]))
        if words := scope.expand.words([*parts, *self._later_words.pop(node, ())]):
            self._execute(words, node.start_point[0] + 1, scope, own)

    def _execute(self, words: Sequence[str], line: int, scope: _Scope, own: _Scope) -> None:
        """`own` has the assignments in front of the command too, which last only as long as it."""
        program, *arguments = words
        if program == "cd" and arguments:
            scope.folder = os.path.join(scope.folder, arguments[-1])
        elif program == "set" and arguments and re.match(r"[-+]\w*a", arguments[0]):
            scope.exports_all = arguments[0].startswith("-")
        elif program in ("source", ".") and arguments:
            self._source(os.path.join(scope.folder, arguments[0]), scope)
        elif program in self._functions:
            self._call(self._functions[program], arguments, scope, own)
        elif program.startswith("-"):
            self.warnings.append(
                f"Line {line} starts with {program}, which the shell would not give to the "
                "server. The line before it is a comment, or lacks its backslash."
            )
        elif program not in _ONLY_MENTION:
            self._program_call(words, line, own)

    def _program_call(self, words: Sequence[str], line: int, scope: _Scope) -> None:
        variables = {n: "".join(scope.values[n][:1]) for n in scope.exported if n in scope.values}
        if server := find_server(words, variables):
            self.servers.append(server._replace(folder=scope.folder, line=line))
        elif _TAKE_A_SCRIPT & set(map(os.path.basename, words)):
            before = len(self.servers)
            for word in words:
                if "vllm" in word and " " in word:
                    self.read(gaps.shown(word), scope)
            self.servers[before:] = [each._replace(line=line) for each in self.servers[before:]]

    def _call(self, body: Node, arguments: Sequence[str], scope: _Scope, own: _Scope) -> None:
        own.hidden = {"@": scope.values.get("@")}
        for name, words in own.values.items():
            if words != scope.values.get(name):
                own.hidden[name] = scope.values.get(name)
        own.values["@"] = arguments
        self._run(body, own)
        restored = {**own.values, **own.hidden}
        scope.values = {name: words for name, words in restored.items() if words is not None}
        scope.exported, scope.folder = own.exported, own.folder

    def _source(self, file: str, scope: _Scope) -> None:
        if os.path.basename(file) == _CANN_SETUP:
            return
        try:
            self.read(decode(read_bytes(file)), scope)
        except (OSError, ValueError, InputError):
            self.warnings.append(
                f"The script sources {gaps.shown(file)}, which cannot be read here. What that "
                "sets is missing from this report."
            )


def _matches(value: str, item: Node, scope: _Scope) -> bool:
    patterns = map(scope.expand.text, item.children_by_field_name("value"))
    return any(fnmatch.fnmatchcase(value, pattern) for pattern in patterns)
