"""The commands that run a project's own formatters on the files that a migration changed."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from codemods.model.files import SCRIPT_ENDINGS, bytes_of
from codemods.model.tree import SourceTree, folders_above

_HOOKS = ".pre-commit-config.yaml"
_PRETTIER_FILES = (
    *(f".prettierrc{ending}" for ending in ("", ".json", ".json5", ".yaml", ".yml", ".toml")),
    *(
        f"{stem}.{ending}"
        for stem in (".prettierrc", "prettier.config")
        for ending in ("js", "cjs", "mjs", "ts", "cts", "mts")
    ),
)


@dataclass(frozen=True)
class Formatter:
    command: str
    endings: tuple[str, ...]
    # The files that configure it, each with a pattern that its text must hold.
    settings: dict[str, bytes]


# A project that configures Black beside Ruff formats with Black, so the order matters.
FORMATTERS = (
    Formatter("black", (".py",), {"pyproject.toml": rb"\[tool\.black\b", _HOOKS: rb"id: *black"}),
    Formatter("yapf -i", (".py",), {".style.yapf": b"", "pyproject.toml": rb"\[tool\.yapf\b"}),
    Formatter(
        "ruff format",
        (".py", ".ipynb"),
        {
            "ruff.toml": b"",
            ".ruff.toml": b"",
            "pyproject.toml": rb"\[tool\.ruff\b",
            _HOOKS: rb"id: *ruff-format",
        },
    ),
    Formatter(
        "npx prettier --write",
        SCRIPT_ENDINGS,
        {**dict.fromkeys(_PRETTIER_FILES, b""), "package.json": rb'"prettier"\s*:'},
    ),
    Formatter(
        "npx @biomejs/biome format --write", SCRIPT_ENDINGS, {"biome.json": b"", "biome.jsonc": b""}
    ),
    Formatter("npx dprint fmt", SCRIPT_ENDINGS, {"dprint.json": b"", ".dprint.json": b""}),
    Formatter("deno fmt", SCRIPT_ENDINGS, {"deno.json": b'"fmt"', "deno.jsonc": b'"fmt"'}),
)


def formatter_commands(tree: SourceTree, paths: Iterable[str], root: str = "") -> Iterator[str]:
    """Yield a command for each formatter that is configured for some of the files.

    Each runs in the folder of its settings, where the project's own release of it is installed.
    `root` is the way to the project from where the user stands.
    """
    files: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        if found := _nearest_formatter(tree, path):
            folder, formatter = found
            relative = posixpath.relpath(path, folder or ".")
            argument = f"./{relative}" if relative.startswith("-") else relative
            files.setdefault((folder, formatter.command), []).append(argument)
    for (folder, command), arguments in files.items():
        line = f"{command} {shlex.join(arguments)}"
        where = posixpath.join(root, folder).rstrip("/")
        yield f"(cd {shlex.quote(where)} && {line})" if where else line


def _nearest_formatter(tree: SourceTree, path: str) -> tuple[str, Formatter] | None:
    for folder in folders_above(path):
        for formatter in FORMATTERS:
            if path.endswith(formatter.endings) and _is_configured(tree, folder, formatter):
                return folder, formatter
    return None


def _is_configured(tree: SourceTree, folder: str, formatter: Formatter) -> bool:
    for name, pattern in formatter.settings.items():
        path = posixpath.join(folder, name)
        if tree.exists(path) and re.search(pattern, bytes_of(tree, path)):
            return True
    return False
