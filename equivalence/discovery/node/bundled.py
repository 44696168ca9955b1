"""Lets Node run a package that only a bundler could, since it awaits at the top level.

A bundler takes any file for an ES module. Node and tsx do only if package.json says so.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from equivalence.discovery.node.project import ScriptFiles
from equivalence.settings import Settings, Side

# The other endings say for themselves which kind of module they are.
TYPED_BY_PACKAGE = (".ts", ".tsx", ".js", ".jsx")


def prepare_bundled_packages(sides: Sequence[Side], settings: Settings) -> None:
    """Mark such packages as ES modules, in the copy of each side.

    The first side decides, so that a migration which adds such an `await` still fails.
    """
    for manifest in set(_manifests_of_awaiting_files(sides[0], settings)):
        for side in sides:
            file = side.folder / manifest
            try:
                package = json.loads(file.read_bytes()) if file.exists() else {}
                if package.get("type") != "module":
                    file.write_text(json.dumps({**package, "type": "module"}), "utf-8")
            except (OSError, ValueError, AttributeError):
                continue  # Node says what is wrong with it.


def _manifests_of_awaiting_files(side: Side, settings: Settings) -> Iterator[str]:
    files = ScriptFiles(side)
    entries = [entry.partition(":")[0] for entry in settings.entry]
    starts = [*files.using_library(), *files.looking_migrated(), *entries]
    for path in files.with_imports(start for start in starts if start in files.sources):
        if path.endswith(TYPED_BY_PACKAGE) and b"await" in files.sources[path]:
            # Imported here, so that checking a Python app never loads the parser.
            from equivalence.discovery.node.sites import awaits_at_top_level

            if awaits_at_top_level(path, files.sources[path]):
                above = [str(folder / "package.json") for folder in PurePosixPath(path).parents]
                yield next((one for one in above if (side.folder / one).is_file()), above[-1])
