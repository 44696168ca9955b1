"""Small projects in memory, and what a migration makes of them."""

from dataclasses import dataclass

from codemods.knowledge.packages.pypi import HELPER_FLOORS, releases
from codemods.model.options import RULES, Options
from codemods.model.tree import MemoryTree
from codemods.plan import Plan, plan_migration

LANGCHAIN = f"langchain>={HELPER_FLOORS['langchain']}"
NEWEST = {name: f"{name}=={release.version}" for name, release in releases("newest").items()}
HELD = "langchain==0.3.27\nlanggraph==0.6.6\nlanggraph-supervisor==0.0.29\n"
CURRENT = f"{LANGCHAIN}\nlanggraph-supervisor\n"
# Its worker comes from a package, so that the sources give the upgrade nothing to do.
APP = """\
from langgraph_supervisor import create_supervisor
from vendor import model, worker

app = create_supervisor([worker], model=model).compile()
"""


@dataclass
class Migrated:
    plan: Plan
    files: dict[str, bytes]

    def __getitem__(self, path):
        return self.files[path].decode()

    @property
    def changed(self):
        return {change.path for change in self.plan.changes}

    def found(self, code):
        return [finding for finding in self.plan.findings if finding.code.id == code]

    def places(self, code):
        return [str(finding.location) for finding in self.found(code)]


def migrate(files, *, skip=(), **options):
    """Every migration here is applied twice, and the second time must change nothing."""
    options = Options(rules=frozenset(RULES) - set(skip), **options)
    files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
    plan = plan_migration(MemoryTree(files), options)
    files |= {change.path: change.after for change in plan.changes}
    assert plan_migration(MemoryTree(files), options).changes == []
    return Migrated(plan, files)
