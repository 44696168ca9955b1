"""The packages that a Python app imports, read from its source."""

import ast
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from equivalence.discovery.sources import source_files
from equivalence.probes.python.notebook import read_source

FAMILY = ("langchain", "langgraph")
# A missing module of such a name is the owner's, left out of git. In the index it is a stranger's.
PRIVATE_NAMES = {
    *("agent", "agents", "api", "app", "auth", "backend", "common", "config", "configs"),
    *("constants", "core", "credentials", "creds", "database", "db", "env", "graph", "helpers"),
    *("keys", "lib", "local_settings", "main", "model", "models", "prompts", "schemas", "secret"),
    *("server", "services", "settings", "shared", "src", "state", "tests", "tools", "utils"),
}
# A provider's prefix in a model's name, as in "openai:gpt-4o", imports its package.
PROVIDERS = (
    "anthropic",
    "deepseek",
    "google_genai",
    "groq",
    "mistralai",
    "ollama",
    "openai",
    "xai",
)


def outside_imports(folder: Path, files: Iterable[str] | None) -> Iterator[tuple[str, str, bool]]:
    """Each module and name from outside the project, and whether the code does without it.

    Of these files, and of the project's files that they import. None stands for all files.
    """
    paths = [p.relative_to(folder).as_posix() for p in source_files(folder, (".py", ".ipynb"))]
    by_name = _by_module_name(paths)
    reached = list(dict.fromkeys(paths if files is None else files))
    for file in reached:
        for module, name, is_optional in _imports(folder, file):
            parts = [*module.split("."), name]
            starts = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
            own = [path for start in starts for path in by_name.get(start, ())]
            reached += [path for path in dict.fromkeys(own) if path not in reached]
            # A folder of the app may be called `langgraph` too.
            known_by = module if module.startswith(FAMILY) else parts[0]
            if known_by not in by_name and _is_public(parts[0]):
                yield module, name, is_optional


def _is_public(package: str) -> bool:
    known = package in sys.stdlib_module_names or package in PRIVATE_NAMES
    return package[:1].isalpha() and not known


def _by_module_name(paths: list[str]) -> dict[str, list[str]]:
    """Any folder may be on the import path, so a file goes by each ending of its dotted name.

    The whole name also starts with a dot, which is how `_imports` gives relative imports.
    """
    found: defaultdict[str, list[str]] = defaultdict(list)
    for path in (path for path in paths if path.endswith(".py")):
        parts = ("", *PurePosixPath(path).with_suffix("").parts)
        module = parts[:-1] if parts[-1] == "__init__" else parts
        for start in range(len(module)):
            found[".".join(module[start:])].append(path)
            if not module[start].startswith(FAMILY):
                found.setdefault(module[start], [])
    return dict(found)


def _imports(folder: Path, file: str) -> Iterator[tuple[str, str, bool]]:
    """Each module and name, and whether the code does without it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = list(ast.walk(ast.parse(read_source(str(folder / file)))))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return  # Loading the app reports a file that matters.
    guarded = (one for node in nodes if _is_guard(node) for one in getattr(node, "body", ()))
    optional = {inner for statement in guarded for inner in ast.walk(statement)}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.name, "", node in optional) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = ["", *file.split("/")[: -node.level]] if node.level else []
            module = ".".join([*package, *filter(None, [node.module])])
            yield from ((module, alias.name, node in optional) for alias in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            provider, _, model = node.value.partition(":")
            if provider in PROVIDERS and model[:1].isalnum():
                yield f"langchain_{provider}", "", False
                yield "langchain", "", False


def _is_guard(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return "TYPE_CHECKING" in ast.dump(node.test)
    caught = (ast.dump(h.type) for h in getattr(node, "handlers", ()) if h.type)
    return any("ImportError" in kind or "ModuleNotFoundError" in kind for kind in caught)
