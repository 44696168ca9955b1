"""Puts a snippet into a small app, in either language, and tells which form the app takes."""

import json
from textwrap import dedent

from tests.support import migrated

PYTHON = """from langchain.agents import create_agent
from langgraph.types import Command
from langgraph_supervisor import create_supervisor
from shop import ask, guarded, load, model, send, thread, tidy

math = create_agent(model, [], name="math")
"""
PYTHON_APP = "workflow = create_supervisor([math], model=model)\napp = workflow.compile()\n"
TYPESCRIPT = """import { tool } from "@langchain/core/tools";
import { Command } from "@langchain/langgraph";
import { createSupervisor } from "@langchain/langgraph-supervisor";
import { createAgent } from "langchain";
import { ask, guarded, llm, load, send, thread, tidy } from "shop";

const math = createAgent({ model: llm, tools: [], name: "math" }).graph;
"""
TYPESCRIPT_APP = (
    "const workflow = createSupervisor({ agents: [math], llm });\nconst app = workflow.compile();\n"
)
PACKAGE = {"type": "module", "dependencies": {"@langchain/langgraph-supervisor": "^1.1.0"}}


def files_of(language, snippet):
    snippet = dedent(snippet)
    if language == "python":
        own = "" if "create_supervisor(" in snippet else PYTHON_APP
        return {"main.py": f"{PYTHON}{own}{snippet}\n"}
    own = "" if "createSupervisor(" in snippet else TYPESCRIPT_APP
    return {"main.ts": f"{TYPESCRIPT}{own}{snippet}\n", "package.json": json.dumps(PACKAGE)}


def form_of(site):
    if site.target != "tools":
        return site.target
    return "by_agent" if site.wraps else "keep" if site.keep else "tools"


def form(language, snippet, others=None, **options):
    """The form of the last supervisor."""
    plan, _ = migrated(files_of(language, snippet) | (others or {}), **options)
    return form_of(plan.sites[-1])
