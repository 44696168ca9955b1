"""Each example that `migrate explain` prints has its finding. The rules test their own."""

import os
import re
import shlex

import pytest

from codemods.catalog import ALL_CODES, examples_of

PYTHON = """\
import operator
from functools import partial
from typing import Annotated, TypedDict
from unittest.mock import patch

import langchain
from langchain.agents import AgentState, create_agent
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.prebuilt import ToolNode, create_react_agent
from langgraph_supervisor import create_forward_message_tool, create_supervisor

model = ChatOpenAI()
math = create_agent(model, name="math")
def search(): "Search."
"""
TYPESCRIPT = """\
import { tool } from "@langchain/core/tools";
import { Annotation, Command, MessagesAnnotation } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { createSupervisor } from "@langchain/langgraph-supervisor";
import { ChatOpenAI } from "@langchain/openai";

const llm = new ChatOpenAI();
const math = createReactAgent({ llm, tools: [], name: "math" });
"""
PYTHON_TEAM = "workflow = create_supervisor([math], model=model)\napp = workflow.compile()\n"
TYPESCRIPT_TEAM = "const app = createSupervisor({ agents: [math], llm }).compile();\n"
PACKAGE = '{ "dependencies": { "@langchain/langgraph-supervisor": "^1.1.3" } }'
# The cause of SM105 is in the bytes of a file. fixtures/blockers has one.
WRITTEN_OUT = [
    pytest.param(code, example, id=f"{code.id}-{number}")
    for code in ALL_CODES
    for number, example in enumerate([code.example, code.typescript_example])
    if example and code.id != "SM105"
]
FILE_NAME = re.compile(r"(?:#|//) (Dockerfile|[\w/.-]*\.[\w-]+)")


def project_for(code, example):
    """The app's file, and the files that the example adds to."""
    has_team = re.search(r"create_?[sS]upervisor\(", example)
    only_typescript = code.id.startswith("SM4") and not code.typescript_example
    if only_typescript or "tsconfig" in example or example == code.typescript_example:
        return "app.ts", {"app.ts": TYPESCRIPT + TYPESCRIPT_TEAM * (not has_team)}
    app = PYTHON + PYTHON_TEAM * (not has_team)
    return "app.py", {"app.py": app, "requirements.txt": "langgraph-supervisor\n"}


def test_every_code_has_an_example():
    assert [code.id for code in ALL_CODES if not examples_of(code)] == []


@pytest.mark.parametrize(("code", "example"), WRITTEN_OUT)
def test_an_example_has_its_finding(sandbox, code, example):
    file, files = project_for(code, example)
    if file == "app.ts" and "package.json" not in example:
        files["package.json"] = PACKAGE
    sandbox.git("init")
    sandbox.write(files)
    lines = example.splitlines()
    for line in lines if lines[-1].startswith("$") else [*lines, "$ migrate scan"]:
        if line.startswith("$ ln "):
            os.link(*line.split()[2:])
        elif line.startswith("$"):
            result = sandbox.migrate(*shlex.split(line)[2:], "--format=json")
        elif named := FILE_NAME.fullmatch(line):
            file = named[1]
        else:
            sandbox.write({file: sandbox.files().get(file, b"") + f"{line}\n".encode()})
    assert code.id in {finding["code"] for finding in result.document["findings"]}
