"""The probe loads apps of many shapes as they are."""

import json

import pytest

KIT = """
import { createSupervisor } from "@langchain/langgraph-supervisor";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
export const team = (name: string, llm: any = new ChatOpenAI({ model: "gpt-4o" }), tools = []) =>
  createSupervisor({ llm, agents: [createReactAgent({ llm, tools, name })] });
"""


def teams(loaded):
    assert loaded["failures"] == []
    return {g["team"]["workers"][0]["name"]: g for g in loaded["graphs"] if g["team"]}


def test_shapes_of_entry_point(make_side, start_probe):
    use = 'import { team } from "@/kit";\n'
    files = {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./*"]}}}',
        "kit.ts": KIT,
        "shapes.ts": use
        + """
            import { pathToFileURL } from "node:url";
            export const build = async (llm: unknown) => team("factory", llm).compile();
            export default class Desk { open() { team("method").compile(); } }
            export const builder = team("never_compiled");
            if (import.meta.url === pathToFileURL(process.argv[1]).href) team("guarded").compile();
        """,
        "late.ts": use + 'setTimeout(() => team("late").compile(), 20); setInterval(() => {}, 50);',
        "asks.ts": use
        + """
            import { createInterface } from "node:readline/promises";
            team("asks").compile();
            await createInterface({ input: process.stdin }).question("?");
        """,
        "script.ts": use
        + """
            const app = team("script").compile();
            await (await app.getGraphAsync()).drawMermaidPng();
            await app.invoke({ messages: [] }, { configurable: { user: "ann" } });
            team("too_late").compile();
        """,
    }
    probe = start_probe(make_side(files))
    assert not teams(probe.load("shapes.ts"))["never_compiled"]["compiled"]
    assert "factory" in teams(probe.load("shapes.ts", "build"))
    assert "guarded" not in teams(probe.load("shapes.ts", "new Desk().open()"))
    probe.load("shapes.ts", main=True)
    probe.load("asks.ts")
    probe.load("late.ts")
    found = teams(probe.load("script.ts"))
    assert set(found) == {
        "never_compiled",
        "factory",
        "method",
        "guarded",
        "late",
        "asks",
        "script",
    }
    assert (found["script"]["file"], found["script"]["line"]) == ("kit.ts", 6)


def test_commonjs_with_stubs_and_mcp(make_side, start_probe):
    main = """
        import { MultiServerMCPClient } from "@langchain/mcp-adapters";
        import Database, { Pool } from "not-installed";
        import { connect, label } from "./db";
        import { team } from "./kit";
        async function main() {
          class Own extends Pool {}
          await new Database(new Own()).query(await connect()).rows[0];
          const client = new MultiServerMCPClient({ mcpServers: { files: { command: "x" } } });
          team(label + globalThis.suffix, undefined, await client.getTools()).compile();
        }
    """
    db = 'export const label = "real"; export function connect() { throw new Error("real"); }'
    settings = {
        "stub": ["not-installed", "db.ts:connect"],
        "mcp": {"files": ["read_file"]},
        "setup": 'globalThis.suffix = "_name";',
    }
    for kind, start in [
        ("commonjs", "if (require.main === module) main();"),
        ("module", "main();"),
    ]:
        package = json.dumps({"type": kind})
        files = {"package.json": package, "kit.ts": KIT, "db.ts": db, "main.ts": main + start}
        loaded = start_probe(make_side(files, kind), **settings).load("main.ts", main=True)
        [worker] = teams(loaded)["real_name"]["team"]["workers"]
        assert loaded["graphs"][worker["graph"]]["tools"] == [
            {"name": "read_file", "control": False, "runs": []}
        ]


def test_failures_say_where_and_what_is_missing(make_side, start_probe):
    files = {
        "package.mjs": 'import "not-installed";',
        "env.ts": 'type A = 1;\n\nthrow new Error("Set SHOP_URL first");',
        "quits.cjs": "process.exit(1);",
    }
    probe = start_probe(make_side(files))
    assert probe.load("package.mjs")["failures"][0]["module"] == "not-installed"
    assert probe.load("env.ts")["failures"] == [
        {"where": "env.ts:3", "why": "Error: Set SHOP_URL first", "env": "SHOP_URL"}
    ]
    assert "process.exit(1)" in probe.load("quits.cjs")["failures"][0]["why"]


@pytest.mark.parametrize(
    ("manifest", "source"),
    [
        ("{}", "shared/index.js"),
        ('{"main": "./dist/index.js"}', "shared/src/index.ts"),
        ('{"exports": {".": "./build/esm/main.mjs"}}', "shared/src/main.ts"),
    ],
)
def test_a_workspace_package_is_read_from_the_copy_built_or_not(
    make_side, start_probe, manifest, source
):
    files = {
        "app/main.mjs": 'import "shared";',
        "app/main.cjs": 'require("shared");',
        "shared/package.json": manifest,
        source: 'throw new Error("from the copy");',
    }
    side = make_side(files)
    make_side({**files, source: 'throw new Error("from the real folder");'}, "origin")
    (side.origin / "app/node_modules").mkdir()
    (side.origin / "app/node_modules/shared").symlink_to(side.origin / "shared")
    probe = start_probe(side)
    for file in ("app/main.cjs", "app/main.mjs"):
        assert probe.load(file)["failures"][0]["why"] == "Error: from the copy"
