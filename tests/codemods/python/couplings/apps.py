"""A small team, and what the search says of the code around it."""

from textwrap import dedent

import pytest

from codemods.model.tree import MemoryTree
from codemods.python.calls import describe_call
from codemods.python.couplings import find_readers
from codemods.python.project import Project
from codemods.python.supervisor.uses import find_uses

WORKERS = """\
from langchain.agents import create_agent
from langgraph_supervisor import create_supervisor

research = create_agent("gpt", [], name="research")
math = create_agent("gpt", [], name="math")
"""


def team(options=""):
    return f"{WORKERS}builder = create_supervisor([research, math], model=model, {options})\n"


def app(code="", options=""):
    return f"{team(options)}app = builder.compile()\n{dedent(code)}"


def project_of(files):
    return Project(MemoryTree({path: dedent(text).encode() for path, text in files.items()}))


def calls_in(project):
    uses = find_uses(project).calls
    return [describe_call(project, use.module, use.module.parents[use.node]) for use in uses]


def all_readers(files):
    project = project_of(files)
    return find_readers(project, calls_in(project))


def readers(source, **others):
    """`others` are further modules, by name."""
    files = {"main.py": source} | {f"{name}.py": text for name, text in others.items()}
    (found,) = all_readers(files)
    return found


def ids(found):
    return " ".join(sorted({coupling.code.id for coupling in found.couplings}))


def cases(table):
    """Each block of the table is a line `# title: CODE...`, then the code."""
    blocks = [block.partition("\n") for block in f"\n{table.strip()}".split("\n# ")[1:]]
    rows = [(*heading.split(":"), f"{code}\n") for heading, _, code in blocks]
    values = [pytest.param(code, wanted.strip(), id=title) for title, wanted, code in rows]
    return pytest.mark.parametrize(("code", "wanted"), values)
