"""The optional lines of the templates. `# if: a | b` marks what follows as needed by a or b."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cache

Features = frozenset[str]
_Marked = ast.stmt | ast.arg | ast.keyword | ast.ExceptHandler

_MARK = re.compile(r" *# (?:if|unless): ([\w |]+)")
# A signature with a line for each parameter.
_SIGNATURE = re.compile(r"(?m)^(def \w+\()\n((?:    [^#\n]*,\n)+)(\).*)")
# A variable that only other features had a use for.
_RETURNED = re.compile(r"(?m)^( +)(\w+) = (.*)\n\1return \2\n")
_WIDTH = 100
# What a helper, or a feature, cannot do without.
_IMPLIED = {
    "subagent_tool": "subagents",
    "task_tool": "subagents task",
    "with_subagents": "subagents names",
    "supervisor_arguments": "subagents names prefix hidden records state edits parallel builder",
    "supervisor_graph_from": "parallel",
    "EndOnForward": "records",
    "hidden": "records",
    "limit_25": "limits",
}


def implied(names: Collection[str], features: Features) -> Features:
    for _ in range(2):
        features |= {f for name in (*names, *features) for f in _IMPLIED.get(name, "").split()}
    return features


@cache
def with_features(template: str, features: Features) -> str:
    """The template without its marks, and without the lines of other features."""
    lines, dropped = template.split("\n"), set()
    for index, needed_by, node in _marks(template):
        dropped.add(index)
        if features.isdisjoint(needed_by) != ("# unless" in lines[index]):
            dropped.update(range(index, node.end_lineno or 0))
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                dropped.add(index - 1)  # The empty line above it.
    text = "\n".join(line for index, line in enumerate(lines) if index not in dropped)
    text = text.replace('_LIMIT", "10000"', '_LIMIT", "25"') if "limit_25" in features else text
    return _RETURNED.sub(r"\1return \3\n", _SIGNATURE.sub(_on_one_line, text)) if dropped else text


def features_in(definition: ast.stmt, name: str, template: str) -> Features:
    """Those that an earlier run wrote into this definition of the helper `name`."""
    found = {_first_line(node) for node in ast.walk(definition) if isinstance(node, _Marked)}
    own = next((n for n in _tree(template).body if getattr(n, "name", None) == name), None)
    return frozenset(
        needed_by[0]
        for index, needed_by, node in _marks(template)
        if own and own.lineno <= index <= (own.end_lineno or 0)
        if len(needed_by) == 1 and _first_line(node) in found
    )


@cache
def _tree(template: str) -> ast.Module:
    return ast.parse(template)


@cache
def _marks(template: str) -> list[tuple[int, list[str], _Marked]]:
    """The index of each mark's line, its features, and what it marks."""
    return list(_find_marks(template)) if "# if: " in template else []


def _find_marks(template: str) -> Iterator[tuple[int, list[str], _Marked]]:
    marked = (node for node in ast.walk(_tree(template)) if isinstance(node, _Marked))
    nodes = sorted(marked, key=lambda node: (node.lineno, node.col_offset))
    for index, line in enumerate(template.split("\n")):
        if mark := _MARK.fullmatch(line):
            yield index, mark[1].split(" | "), next(n for n in nodes if n.lineno > index)


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def _on_one_line(signature: re.Match[str]) -> str:
    line = signature[1] + " ".join(signature[2].split()).removesuffix(",") + signature[3]
    return line if len(line) <= _WIDTH else signature[0]
