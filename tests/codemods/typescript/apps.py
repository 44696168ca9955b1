"""Small apps for the tests of the TypeScript rewriter."""

import json
import re
import textwrap

from tests.support import migrated

LIBRARY = "@langchain/langgraph-supervisor"
IMPORT = f'import {{ createSupervisor }} from "{LIBRARY}";\n'
PARTS = """\
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";

export const llm = new ChatOpenAI({ model: "gpt-4o" });
export const poet = createAgent({ model: llm, name: "poet" }).graph;
export const critic = createAgent({ model: llm, name: "critic" }).graph;
"""
HEAD = f'{IMPORT}import {{ critic, llm, poet }} from "./parts.js";\n\n'
TEAM = "createSupervisor({ agents: [poet, critic], llm })"
CURRENT = {
    "@langchain/core": "^1.5.1",
    "@langchain/langgraph": "^1.7.5",
    LIBRARY: "^1.1.3",
    "langchain": "^1.6.7",
    "zod": "^4.1.0",
}
BEFORE_1 = {"@langchain/core": "^0.3.61", "@langchain/langgraph": "^0.4.9", LIBRARY: "^0.0.20"}


def manifest(dependencies=CURRENT, **fields):
    return json.dumps({"type": "module", **fields, "dependencies": dependencies}, indent=2) + "\n"


def migrate(files, **options):
    """Migrates the files beside `parts.ts` and a manifest. A second run must change nothing."""
    options = {"keep": "off", **options}
    plan, after = migrated({"package.json": manifest(), "parts.ts": PARTS, **files}, **options)
    assert migrated(after, **options)[0].changes == []
    return plan, after


def migrate_app(code, **options):
    """The plan, and the new `app.ts`, for code that has the library and the parts in scope."""
    plan, after = migrate({"app.ts": HEAD + textwrap.dedent(code)}, **options)
    return plan, after["app.ts"]


def flat(code):
    """The code on one line, as it would be if it fitted."""
    code = re.sub(r",?\s+([)\]])", r"\1", re.sub(r"([(\[])\s+", r"\1", code))
    return " ".join(re.sub(r",(\s+\})", r"\1", code).split())


def targets(plan):
    return [site.target for site in plan.sites]
