"""Runs the fixtures. `python -m tests.support [SHAPE...]` writes their `after` folders anew."""

import contextlib
import io
import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from codemods.model.options import Options
from codemods.model.tree import MemoryTree
from codemods.plan import plan_migration
from migrate.cli import main

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
LOCAL_STATE = {".migrate", "__pycache__", "node_modules"}


@dataclass(frozen=True)
class Fixture:
    folder: Path

    @property
    def name(self):
        return self.folder.name

    @property
    def before(self):
        return self.folder / "before"

    @property
    def after(self):
        return self.folder / "after"

    @property
    def settings(self):
        path = self.folder / "fixture.toml"
        return tomlkit.parse(path.read_text("utf-8")).unwrap() if path.exists() else {}

    def apply(self, folder):
        """Run `migrate apply` on `folder` with this fixture's flags, and return its JSON."""
        given = self.settings
        flags = [f"--{key}={given[key]}" for key in ("target", "context", "skip") if key in given]
        output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
        with contextlib.redirect_stdout(output):
            status = main(["apply", str(folder), "--format", "json", *flags])
        assert status in (0, 1)
        return json.loads(output.buffer.getvalue())

    @contextlib.contextmanager
    def applied(self):
        """A migrated copy of `before`, and the JSON of its migration."""
        with tempfile.TemporaryDirectory() as scratch:
            copy = copied(self.before, Path(scratch))
            yield copy, self.apply(copy)


def all_fixtures():
    return [Fixture(path.parent) for path in sorted(FIXTURES.glob("*/before"))]


def copied(source, parent):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, parent / "app", symlinks=True, ignore=ignore)


def files_in(folder):
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if LOCAL_STATE.isdisjoint(path.parts)
    }


def migrated(files, **options):
    """The plan for these sources, and all the files once it is carried out."""
    data = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    plan = plan_migration(MemoryTree(data), Options(**options))
    data |= {change.path: change.after for change in plan.changes}
    return plan, {
        p: d.decode() if isinstance(files.get(p, ""), str) else d for p, d in data.items()
    }


def codes_of(plan):
    return sorted({finding.code.id for finding in plan.findings})


if __name__ == "__main__":
    for fixture in all_fixtures():
        if fixture.name in sys.argv[1:] or not sys.argv[1:]:
            with fixture.applied() as (copy, document):
                shutil.rmtree(fixture.after, ignore_errors=True)
                ignore = shutil.ignore_patterns(*LOCAL_STATE)
                shutil.copytree(copy, fixture.after, symlinks=True, ignore=ignore)
            targets = [site["target"] for site in document["sites"]]
            print(fixture.name, targets, sorted({f["code"] for f in document["findings"]}))
