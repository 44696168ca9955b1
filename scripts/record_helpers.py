"""Add the fingerprints of today's templates to the record of released helpers.

Usage: python -m scripts.record_helpers [--releases]

No fingerprint is ever dropped, since some project may hold that text. `--releases` also records
versions 1 and 2, from the repository's history.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from codemods.knowledge.helpers import (
    HELPERS_VERSION,
    TopLevelDefinition,
    read_record,
    record_path,
)
from codemods.python.emit import written as python_written
from codemods.python.source import Module
from codemods.typescript.emit import written as typescript_written
from codemods.typescript.emit.definitions import definitions
from codemods.typescript.syntax import Script

ROOT = Path(__file__).parent.parent
RELEASES = {1: "472b0ce", 2: "73aff68"}

# A file's name, which tells its language, and its text.
Text = tuple[str, str]

# This runs in a checkout of a release, and prints every text that the release could write.
TEXTS_OF_A_RELEASE = """
import itertools, json, pathlib, re
from codemods.typescript.emit.definitions import definitions

texts = set()
for name, typed in (("helpers.ts", True), ("helpers.js", False)):
    texts |= {(name, found.comment + found.code) for found in definitions(typed).values()}
for path in pathlib.Path("codemods/python/runtime").glob("*.py"):
    texts.add(("helpers.py", path.read_text()))
for path in pathlib.Path("codemods/templates/python").glob("[a-z]*.py"):
    from codemods.python.emit.features import with_features

    template = path.read_text()
    marks = re.findall(r"# (?:if|unless): (.*)", template)
    features = {"limit_25", *(feature for mark in marks for feature in mark.split(" | "))}
    for size in range(len(features) + 1):
        for chosen in itertools.combinations(features, size):
            texts.add(("helpers.py", with_features(template, frozenset(chosen))))
print(json.dumps(sorted(texts)))
"""


def today_python() -> Iterator[Text]:
    for path in sorted((ROOT / "codemods/templates/python").rglob("*.py")):
        yield "helpers.py", path.read_text(encoding="utf-8")


def today_typescript() -> Iterator[Text]:
    for name, typed in (("helpers.ts", True), ("helpers.js", False)):
        for definition in definitions(typed).values():
            yield name, definition.comment + definition.code


def texts_of_release(commit: str) -> list[Text]:
    with tempfile.TemporaryDirectory() as checkout:
        archive = subprocess.check_output(["git", "archive", commit, "codemods"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=checkout, check=True)
        printed = subprocess.check_output([sys.executable, "-c", TEXTS_OF_A_RELEASE], cwd=checkout)
    return [(name, text) for name, text in json.loads(printed)]


def definitions_in(texts: Iterable[Text]) -> Iterator[tuple[str, TopLevelDefinition]]:
    """Yield each definition in the texts, with its language."""
    for name, text in texts:
        if name.endswith(".py"):
            for definition in python_written.definitions_in(Module(name, text.encode())):
                yield "python", definition
        else:
            for definition in typescript_written.definitions_in(Script(name, text.encode())):
                yield "typescript", definition


def add_to_record(version: int, texts: Iterable[Text]) -> None:
    records = {language: read_record(language) for language in ("python", "typescript")}
    for language, definition in definitions_in(texts):
        names = records[language].setdefault(str(version), {})
        names[definition.name] = sorted(
            {*names.get(definition.name, ()), str(definition.fingerprint)}
        )
    for language, record in records.items():
        text = json.dumps(record, indent=1, sort_keys=True)
        record_path(language).write_text(text + "\n", encoding="utf-8")


def main() -> None:
    if "--releases" in sys.argv:
        for version, commit in RELEASES.items():
            add_to_record(version, texts_of_release(commit))
    add_to_record(HELPERS_VERSION, [*today_python(), *today_typescript()])


if __name__ == "__main__":
    main()
