"""A small team in Python, and the form that the code around it leads to."""

from textwrap import dedent

import pytest

from tests.codemods.rules.apps import form_of
from tests.support import migrated

IMPORTS = """\
import asyncio, functools, json, re
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Annotated
from langgraph.graph import StateGraph
from langgraph.types import Command
"""
WORKERS = f"""{IMPORTS}\
from langchain.agents import create_agent
from langgraph_supervisor import create_supervisor

research = create_agent("gpt", [], name="research")
math = create_agent("gpt", [], name="math")
"""


def team(options=""):
    return f"{WORKERS}builder = create_supervisor([research, math], model=model, {options})\n"


def app(code="", options=""):
    return f"{team(options)}app = builder.compile()\n{dedent(code)}"


def forms(files):
    plan, _ = migrated({path: dedent(text) for path, text in files.items()})
    return [form_of(site) for site in plan.sites]


def form(source, **others):
    """`others` are further modules, by name."""
    (found,) = forms({"main.py": source} | {f"{n}.py": IMPORTS + t for n, t in others.items()})
    return found


def cases(table):
    """Each block of the table is a line `# title: FORM`, then the code."""
    blocks = [block.partition("\n") for block in f"\n{table.strip()}".split("\n# ")[1:]]
    rows = [(*heading.split(":"), f"{code}\n") for heading, _, code in blocks]
    values = [pytest.param(code, wanted.strip(), id=title) for title, wanted, code in rows]
    return pytest.mark.parametrize(("code", "wanted"), values)
