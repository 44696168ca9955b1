"""Recognises the helpers that this or an earlier release wrote into a Python file."""

import ast
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from codemods.knowledge.helpers import (
    SIGNATURE,
    Fingerprint,
    TopLevelDefinition,
    WrittenHelpers,
    recognise,
    recorded_names,
)
from codemods.python.editing.style import comments_in
from codemods.python.source import Module

_FIRST_RELEASES_HEADER = "Runs agents under a supervising `create_agent`."
_PASTED_BLOCK = re.compile(r"# --- Helpers .*?(?=# --- End of the helpers\. ---)", re.DOTALL)
_OWN_COMMENT = re.compile(r"#(?! --- )")
# What `spellings` makes of a helper's name where the owner's file has that name already.
_STAND_IN = re.compile(r"(_*)(?:subagents_|Subagents|SUBAGENTS_)(.+?)(?:_\d+)?")
_HAVE_DOCSTRINGS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Fields of syntax nodes that a formatter may change, or that say nothing of the code.
_IGNORED_FIELDS = ("ctx", "kind", "type_comment")


def helpers_in(module: Module) -> WrittenHelpers:
    """Find our helpers in a file, with the releases that wrote them and the owner's edits."""
    ours = recorded_names("python")
    names = [defined_name(statement) for statement in module.tree.body]
    if not any(name and _our_spelling(name) in ours for name in names):
        return WrittenHelpers(is_helper_module=has_our_header(module))

    others = [
        statement
        for statement, name in zip(module.tree.body, names, strict=True)
        if name is None and not _is_docstring(statement)
        if not isinstance(statement, ast.Import | ast.ImportFrom)
    ]
    return recognise(
        "python",
        definitions_in(module),
        header=ast.get_docstring(module.tree) if has_our_header(module) else None,
        pasted_header=" ".join(re.findall(r"# --- Helpers .*", module.text)),
        has_other_statements=bool(others),
        changed_elsewhere={name for statement in others for name in _names_changed_by(statement)},
    )


def has_our_header(module: Module) -> bool:
    docstring = ast.get_docstring(module.tree) or ""
    return SIGNATURE in docstring or docstring.startswith(_FIRST_RELEASES_HEADER)


def marked_spans(module: Module) -> list[tuple[int, int]]:
    """Return the parts of the file that a header or a pair of comments marks as our helpers."""
    if has_our_header(module):
        return [(0, len(module.text))]
    return [block.span() for block in _PASTED_BLOCK.finditer(module.text)]


def defined_name(statement: ast.stmt) -> str | None:
    """Return the name of a function, a class, or a variable that is assigned alone."""
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def definition_start(module: Module, statement: ast.stmt) -> int:
    """Return where a definition begins, with its decorators and the comments right above it."""
    line = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])]) - 1
    while line > 0 and _OWN_COMMENT.match(module.text, module.line_starts[line - 1]):
        line -= 1
    return module.line_starts[line]


def definitions_in(module: Module) -> list[TopLevelDefinition]:
    """Describe each top-level definition of the file, whoever wrote it."""
    spans = marked_spans(module)
    original_names = _original_names(module)
    definitions = []
    for statement in module.tree.body:
        local_name = defined_name(statement)
        if local_name is None:
            continue
        start = definition_start(module, statement)
        end = module.line_end(module.end(statement))
        comments = [*comments_in(module.text[start:end]), *_docstrings(statement)]
        mentions = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        definition = TopLevelDefinition(
            name=_our_spelling(local_name),
            local_name=local_name,
            start=start,
            end=end,
            line=module.location(statement).line,
            fingerprint=Fingerprint.of(_tokens(statement, original_names), comments),
            mentions=frozenset(mentions),
            is_marked_as_ours=any(first <= end <= last for first, last in spans),
        )
        definitions.append(definition)
    return definitions


def words_in(module: Module, statement: ast.stmt) -> set[str]:
    """Return the names, keywords and quoted constants of a statement, as a template spells them."""
    return set(_tokens(statement, _original_names(module)))


def _our_spelling(name: str) -> str:
    stand_in = _STAND_IN.fullmatch(name)
    return stand_in[1] + stand_in[2] if stand_in else name


@lru_cache(maxsize=8)
def _original_names(module: Module) -> dict[str, str]:
    """Map each name that was changed to avoid one of the owner's back to the template's name."""
    originals: dict[str, str] = {}
    for statement in module.tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            originals |= {alias.asname: alias.name for alias in statement.names if alias.asname}
        elif name := defined_name(statement):
            originals[name] = _our_spelling(name)
    return originals


def _tokens(statement: ast.stmt, original_names: Mapping[str, str]) -> Iterator[str]:
    """Spell out a syntax tree, less its docstrings.

    `ast.dump` will not do: it differs between versions of Python. Empty fields are left out for
    the same reason.
    """
    pending: list[object] = [statement]
    while pending:
        item = pending.pop()
        if isinstance(item, ast.Name):
            yield original_names.get(item.id, item.id)
        elif isinstance(item, ast.Constant):
            yield ascii(item.value)
        elif isinstance(item, ast.AST):
            yield type(item).__name__
            for field, value in sorted(ast.iter_fields(item)):
                if item is statement and field == "name":
                    value = _our_spelling(value)
                if field not in _IGNORED_FIELDS and value not in (None, []):
                    pending += [f"end of {field}", value]
        elif isinstance(item, list):
            pending += [entry for entry in item if not _is_docstring(entry)]
        else:
            yield str(item)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _docstrings(statement: ast.stmt) -> list[str]:
    documented = [node for node in ast.walk(statement) if isinstance(node, _HAVE_DOCSTRINGS)]
    return [ast.get_docstring(node) or "" for node in documented]


def _names_changed_by(statement: ast.stmt) -> Iterator[str]:
    """Yield each name that the statement rebinds, or whose attributes it sets."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Name | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            yield ast.unparse(node).partition(".")[0]
        elif isinstance(node, _HAVE_DOCSTRINGS):
            yield node.name
