"""Seeded combinations of options and call shapes: stable, well typed, and the same when run."""

import json
import random
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest

from tests.codemods.typescript.apps import IMPORT, migrate
from tests.support import FIXTURES, ROOT

SEEDS = range(40)
GRAPH, TOOLS = {"target": "graph"}, {"target": "tools"}
# The runs of `apply` that an app goes through.
RUNS = [
    [GRAPH],
    [{"keep": "auto"}],
    [{"keep": "on", **TOOLS}],
    [GRAPH, TOOLS],
    [{"keep": "off", **TOOLS}],
    [GRAPH],
    [GRAPH, TOOLS],
]
PARTS = """\
import type { StructuredToolInterface } from "@langchain/core/tools";
import type { createReactAgent } from "@langchain/langgraph/prebuilt";
import type { ChatOpenAI } from "@langchain/openai";

export interface Parts {
  llm: ChatOpenAI;
  a: ReturnType<typeof createReactAgent>;
  b: ReturnType<typeof createReactAgent>;
  clock: StructuredToolInterface;
  noted<const Value>(label: string, value: Value): Value;
}
"""
APP = """\
import { SystemMessage } from "@langchain/core/messages";
import { Annotation, Command, MemorySaver, MessagesAnnotation } from "@langchain/langgraph";
import { z } from "zod";
%(imports)s
const State = Annotation.Root({ ...MessagesAnnotation.spec, customer: Annotation%(string)s });

export async function run({ llm, a, b, clock, noted }%(parts)s) {
  const checkpointer = new MemorySaver();
  %(build)s
  const results = [];
  for (const content of ["#first", "#second"]) {
    const input = { messages: [{ role: "user", content }]%(state)s };
    const result = await app.invoke(input, { configurable: { thread_id: "1" } });
    results.push(result.messages.map((message) => message.text).pop()%(outputs)s);
  }
  %(reader)s
  %(typed_uses)s
  void (() => app.invoke(new Command({ resume: "yes" })));
  return results;
}
"""
REQUIRED = {
    "agents": ["[a, b]", "[a, ...[b]]", "[...[a], b]", "[a, b].filter(Boolean)"],
    "llm": ["llm"],
}
OPTIONAL = {
    "tools": ["[clock]", "[clock].slice()"],
    "prompt": [
        '"#rules"',
        'new SystemMessage("#rules")',
        "(state%(any)s) => [new SystemMessage(`#rules ${state.customer}`), ...state.messages]",
    ],
    "outputMode": ['"full_history"', '"last_message"', 'a ? "full_history" : "last_message"'],
    "addHandoffMessages": ["false", "true"],
    "addHandoffBackMessages": ["false"],
    "supervisorName": ['"boss"'],
    "includeAgentName": ['"inline"'],
    "stateSchema": ["State"],
    "contextSchema": ["z.object({ tenant: z.string().optional() })"],
    "preModelHook": ['(state%(any)s) => ({ llmInputMessages: [...state.messages, "#hint"] })'],
    "postModelHook": ['() => noted("after the model", {})'],
    "responseFormat": ["z.object({ saw: z.array(z.string()) })"],
}
SHAPES = [
    "const app = createSupervisor({ %s }).compile({ checkpointer });",
    "const workflow = createSupervisor({\n    %s,\n  });\n  const app = workflow.compile();",
    'const w = createSupervisor({ %s });\n  const app = w.compile(noted("c", { checkpointer }));',
    "const make = () => createSupervisor({ %s });\n  const app = make().compile({ checkpointer });",
    'const app = createSupervisor({ %s }).compile({ name: "desk", checkpointer });',
    "const app = createSupervisor({ ...Object.assign({ %s }) }).compile({ checkpointer });",
]
PARTS_TYPE = 'import type { Parts } from "../types.js";\n'
GRAPH_TYPE = 'import type { CompiledStateGraph } from "@langchain/langgraph";\n'
TYPED_USES = "void (app satisfies CompiledStateGraph<any, any, any>);"
STATE_READER = ", result.customer.toUpperCase()"
STRUCTURED_READER = ', Reflect.get(result, "structuredResponse")'
INNER_NODE_READER = """\
const other = { configurable: { thread_id: "2" } };
  const tokens = await app.stream({ messages: [] }, { streamMode: "messages", ...other });
  for await (const [, about] of tokens) results.push(about.langgraph_node === "agent");"""

COMPILED_BEFORE = {
    "any": "export const team = (o: any) => createSupervisor({ agents: o.all, llm: o.llm });\n",
    "field": """\
import { llm, poet } from "./parts.js";
export class Desk {
  graph!: ReturnType<ReturnType<typeof createSupervisor>["compile"]>;
  start() {
    this.graph = createSupervisor({ agents: [poet], llm }).compile();
  }
}
""",
    "inline-callbacks": """\
import { llm, poet } from "./parts.js";
export const team = createSupervisor({
  agents: [poet],
  llm,
  prompt: (state) => state.messages.filter((message) => message.text),
  postModelHook: (state, config) => ({ messages: state.messages.slice(config.recursionLimit) }),
});
""",
    "passed-on": """\
import { llm, poet } from "./parts.js";
function lead(options: { prompt?: string; outputMode?: "full_history"; supervisorName?: string }) {
  return createSupervisor({ agents: [poet], llm, ...options }).compile();
}
lead({ prompt: "Lead.", supervisorName: "desk" });
lead({ outputMode: "full_history" });
""",
}


def generated(seed):
    """The path and the code of an app, and the runs to migrate it with."""
    chance = random.Random(seed)
    typed, is_annotated = seed % 4 > 0, seed % 4 == 1
    names = [*REQUIRED, *chance.sample(sorted(OPTIONAL), chance.randint(1, 7))]
    chance.shuffle(names)
    entries = []
    for name in names:
        value = chance.choice({**REQUIRED, **OPTIONAL}[name]) % {"any": ": any" * typed}
        is_noted = chance.random() < 0.3 and name not in ("agents", "tools")
        entries.append(f'{name}: noted("{name}", {value})' if is_noted else f"{name}: {value}")
    has_state = "stateSchema" in names
    is_structured = "responseFormat" in names and not has_state
    code = APP % {
        "imports": IMPORT + PARTS_TYPE * typed + GRAPH_TYPE * is_annotated,
        "string": "<string>" * typed,
        "parts": ": Parts" * typed,
        "build": SHAPES[seed % len(SHAPES)] % ", ".join(entries),
        "state": ', customer: "#acme"' * has_state,
        "outputs": STATE_READER * has_state + STRUCTURED_READER * is_structured,
        "typed_uses": TYPED_USES * is_annotated,
        "reader": INNER_NODE_READER * (seed % 11 == 0),
    }
    return (
        f"app{seed}/app.{'ts' if typed else 'mjs'}",
        code,
        [{"keep": "auto"}] if seed % 11 == 0 else RUNS[seed % len(RUNS)],
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("generated")
    (root / "node_modules").symlink_to(ROOT / "node_modules")
    for path, code, runs in map(generated, SEEDS):
        after = before = {path: code, "types.ts": PARTS}
        for options in runs:
            plan, after = migrate(after, **options)
            assert all(site.target for site in plan.sites) and not plan.blockers, code
        assert TOOLS not in runs or not re.search("handoffTool|[sS]upervisorGraph", after[path])
        assert "createSupervisor" not in after[path]
        for side, files in (("before", {**after, **before}), ("after", after)):
            for name, text in files.items():
                (root / side / name).parent.mkdir(parents=True, exist_ok=True)
                (root / side / name).write_text(text, "utf-8")
    return root


def node(*arguments):
    result = subprocess.run(["node", *arguments], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_migrated_apps_behave_the_same(folder):
    driver = Path(__file__).with_name("generated_apps.ts")
    paths = [generated(seed)[0] for seed in SEEDS]
    output = node("--import", "tsx", "--test-reporter=tap", driver, folder, *paths)
    assert re.search(rf"^# pass {len(SEEDS)}$", output, re.MULTILINE), output


def test_the_migrated_apps_and_fixtures_pass_strict_type_checking(folder):
    for path, code, _ in map(generated, SEEDS[1:16]):
        files = migrate({path: code}, context="task")[1]
        for name in (name for name in files if name.startswith("app")):
            (folder / "after" / f"task-{name}").parent.mkdir(exist_ok=True)
            (folder / "after" / f"task-{name}").write_text(files[name], "utf-8")
    for name in ("ts-every-option", "ts-react-supervisor", "ts-research-team", "ts-stream-readers"):
        shutil.copytree(FIXTURES / name / "after", folder / "after" / name)
    for (name, code), target in product(COMPILED_BEFORE.items(), ("tools", "graph")):
        home = folder / "after" / f"{name}-{target}"
        home.mkdir()
        for path, text in migrate({"app.ts": IMPORT + code}, target=target)[1].items():
            (home / path).write_text(text, "utf-8")
    options = {"target": "ES2022", "module": "NodeNext", "skipLibCheck": True, "noEmit": True}
    config = {"compilerOptions": options, "include": ["after"], "exclude": ["**/*.test.ts"]}
    (folder / "tsconfig.json").write_text(json.dumps(config), "utf-8")
    node("node_modules/typescript/bin/tsc", "--strict", "--project", folder)
