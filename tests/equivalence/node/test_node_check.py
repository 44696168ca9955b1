"""`migrate check` on TypeScript, from end to end."""

import json
import shutil

import pytest

from equivalence import Verdict
from migrate.check import check
from migrate.cli import main
from tests.support import FIXTURES, ROOT, copied

LIBRARY = "@langchain/langgraph-supervisor"
TEAM = """\
import { tool } from "@langchain/core/tools";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
import { z } from "zod";

const model = new ChatOpenAI({ model: "gpt-4o" });
const schema = z.object({});
const tools = [tool(() => "Found.", { name: "look_up", description: "Look.", schema })];
const hire = (name: string) => createAgent({ model, tools, systemPrompt: name, name }).graph;
const [sales, legal] = [hire("sales"), hire("legal")];
"""
OLD = f"""\
import {{ createSupervisor }} from "{LIBRARY}";
{TEAM}
export const app = createSupervisor({{
  agents: [sales, legal],
  llm: model,
  prompt: "Lead the team. Never promise refunds.",
  outputMode: "full_history",
}}).compile({{ checkpointer: new MemorySaver() }});
"""
# Written without the helpers, as an owner might.
BY_HAND = f"""\
import {{ ToolMessage }} from "@langchain/core/messages";
import {{ createMiddleware }} from "langchain";
{TEAM}
function paired(messages: any[], content: string) {{
  const answered = new Set(messages.map((message) => message.tool_call_id));
  return messages.flatMap((message) => [
    message,
    ...(message.tool_calls ?? [])
      .filter((call: any) => !answered.has(call.id))
      .map((call: any) => new ToolMessage({{ name: call.name, tool_call_id: call.id, content }})),
  ]);
}}

const delegate = (name: string, worker: any) =>
  tool(
    async (_input, runtime: any) => {{
      const sent = paired(runtime.state.messages, `Successfully transferred to ${{name}}`);
      const {{ messages }} = await worker.invoke({{ messages: sent }}, runtime.config);
      return messages.slice(sent.length).map((message: any) => message.text).join("\\n");
    }},
    {{ name: `transfer_to_${{name}}`, description: "Ask another agent for help.", schema }},
  );

const inTurn = createMiddleware({{
  name: "InTurn",
  wrapModelCall: (request, handler) =>
    handler({{
      ...request,
      messages: paired(request.messages, "This call has not finished."),
      modelSettings: {{ parallel_tool_calls: false }},
    }}),
  wrapToolCall: (request, handler) => handler(request),
}});

export const app = createAgent({{
  model,
  tools: [delegate("sales", sales), delegate("legal", legal)],
  systemPrompt: "Lead the team. Never promise refunds.",
  middleware: [inTurn],
  name: "supervisor",
  checkpointer: new MemorySaver(),
}}).graph;
"""
# The one scenario that asks both workers: the others cost time, and show these faults no better.
CHAIN = (4, 100)
SENT = "paired(runtime.state.messages, `Successfully transferred to ${name}`)"
FAULTS = {
    "worker_sees_only_a_query": (SENT, '[{ role: "user", content: "Help." }]'),
    "unanswered_tool_call": (SENT, "runtime.state.messages"),
    "wrong_worker": ('delegate("legal", legal)', 'delegate("legal", sales)'),
    "worker_dropped": (', delegate("legal", legal)', ""),
    "history_cut_to_last_message": ("slice(sent.length)", "slice(-1)"),
    "answer_cut_short": ('.join("\\n")', '.join("\\n").slice(0, 60)'),
    "prompt_changed": (" Never promise refunds.", ""),
    "checkpointer_dropped": ("  checkpointer: new MemorySaver(),\n", ""),
    "parallel_calls_switched_on": ("parallel_tool_calls: false", "parallel_tool_calls: true"),
}


def project(folder, files):
    folder.mkdir()
    (folder / "node_modules").symlink_to(ROOT / "node_modules")
    for name, text in {"package.json": '{"type": "module"}', **files}.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def test_each_kind_of_fault_is_caught_and_a_faithful_migration_passes(tmp_path):
    seeded = {"faithful.ts": BY_HAND}
    for name, (right, wrong) in FAULTS.items():
        assert BY_HAND.count(right) == 1, name
        seeded[f"{name}.ts"] = BY_HAND.replace(right, wrong)
    old = project(tmp_path / "old", dict.fromkeys(seeded, OLD))
    report = check(project(tmp_path / "new", seeded), against=old, shard=CHAIN)
    assert {found.path: found.verdict for found in report.result.supervisors} == {
        **dict.fromkeys(seeded, Verdict.DIFFERENT),
        "faithful.ts": Verdict.EQUIVALENT,
    }, str(report)
    assert {run.name for found in report.result.supervisors for run in found.scenarios} == {"chain"}
    assert not report.result.failures
    assert report.exit_status == 1


def test_the_published_message_counts(tmp_path):
    code = (FIXTURES / "ts-research-team/before/src/team.ts").read_text("utf-8")
    files = {
        f"{mode}.ts": code.replace("full_history", mode)
        for mode in ("full_history", "last_message")
    }
    report = check(
        project(tmp_path / "app", files | {"migrate.toml": 'keep = "off"'}),
        growth=True,
        shard=(1, 100),
    )
    assert report.passed, str(report)
    counts = {name: [] for name in files}
    for row in report.result.growth:
        if row.varies == "tool_calls":
            [name] = (name for name in files if name in row.supervisor)
            counts[name].append((row.tool_calls, row.old.messages, row.new.messages))
    assert counts == {
        "full_history.ts": [(1, 9, 4), (3, 13, 4), (6, 19, 4)],
        "last_message.ts": [(1, 7, 4), (3, 7, 4), (6, 7, 4)],
    }


def test_a_baseline_outlives_the_old_code(tmp_path):
    app = project(tmp_path / "app", {"team.ts": OLD.replace("[sales, legal],", "[sales],")})
    assert main(["check", str(app), "--record"]) == 0
    assert json.loads((app / "migrate-baseline.json").read_bytes())
    assert main(["apply", str(app)]) == 0
    shutil.rmtree(app / ".migrate")
    assert main(["check", str(app), "--shard=2/100"]) == 0

    team = app / "team.ts"
    team.write_text(team.read_text("utf-8").replace("returns: fullHistory", "returns: () => 'ok'"))
    assert main(["check", str(app), "--shard=2/100"]) == 1


@pytest.mark.parametrize(
    ("has_node", "advice"), [(False, "Install Node.js"), (True, "npm install")]
)
def test_what_is_missing_is_named(tmp_path, monkeypatch, capsys, has_node, advice):
    app = copied(FIXTURES / "ts-research-team/before", tmp_path)
    if not has_node:
        monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["check", str(app)]) == 2
    assert advice in " ".join("".join(capsys.readouterr()).split())
