"""package.json, the imports that 1.x moved, and workers on createReactAgent."""

import json

import pytest

from codemods.knowledge.packages.npm import FLOORS, dotted
from codemods.model.tree import MemoryTree
from codemods.typescript.packages import Packages
from codemods.typescript.upgrade.versions import locked
from tests.codemods.typescript.apps import (
    BEFORE_1,
    CURRENT,
    HEAD,
    IMPORT,
    LIBRARY,
    TEAM,
    flat,
    manifest,
    migrate,
    migrate_app,
    targets,
)
from tests.support import codes_of

APP = {"app.ts": f"{HEAD}{TEAM};\n"}
OLD_APP = {**APP, "package.json": manifest(BEFORE_1)}
FLOOR = {name: dotted(version) for name, version in FLOORS.items()}
SEARCH = (
    'import { TavilySearchResults } from "@langchain/community/tools/tavily_search";\n'
    "export const search = new TavilySearchResults();\n"
)


def upgrade_codes(plan):
    return [code for code in codes_of(plan) if code.startswith("SM3")]


def dependencies(after, path="package.json"):
    return json.loads(after[path])["dependencies"]


@pytest.mark.parametrize(("indent", "end"), [("\t", "\n"), ("    ", "\r\n"), (None, "")])
def test_only_the_librarys_entry_goes(indent, end):
    def written(entries):
        return json.dumps({"dependencies": entries}, indent=indent).replace("\n", end).encode()

    rest = {name: spec for name, spec in CURRENT.items() if name != LIBRARY}
    for entries in (CURRENT, {**rest, LIBRARY: "^1.1.3"}):
        assert migrate({**APP, "package.json": written(entries)})[1]["package.json"] == written(
            rest
        )


def test_a_project_on_0_3_is_lifted_with_its_providers():
    old = {**BEFORE_1, "@langchain/openai": "^0.5.0", "express": "^4", "zod": "3.22.4"}
    plan, after = migrate({**APP, "package.json": manifest(old)})
    assert dependencies(after) == {
        "@langchain/core": f"^{FLOOR['@langchain/core']}",
        "@langchain/langgraph": f"^{FLOOR['@langchain/langgraph']}",
        "@langchain/openai": "^1.0.0",
        "express": "^4",
        "langchain": f"^{FLOOR['langchain']}",
        "zod": FLOOR["zod"],
    }
    assert upgrade_codes(plan) == ["SM301"]


@pytest.mark.parametrize(("others", "old"), [(BEFORE_1, "~0.1.1"), (CURRENT, "~1.0.0")])
def test_the_checkpoint_package_is_raised_to_the_one_that_langgraph_brings(others, old):
    name = "@langchain/langgraph-checkpoint"
    after = migrate({**APP, "package.json": manifest({**others, name: old})})[1]
    assert dependencies(after)[name] == "~1.2.2"


@pytest.mark.parametrize(
    ("lock", "command"),
    [("package-lock.json", "npm"), ("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")],
)
def test_a_lock_file_is_named_and_not_edited(lock, command):
    plan, after = migrate({**APP, lock: "{}"})
    assert (after[lock], plan.commands, upgrade_codes(plan)) == (
        "{}",
        [f"{command} install"],
        ["SM302"],
    )


def test_npm_is_made_to_move_its_locked_peers_to_1x():
    plan, _ = migrate({**OLD_APP, "package-lock.json": "{}"})
    assert plan.commands == ["npm install --force --package-lock-only && npm install"]


def test_only_one_of_several_tools_installs():
    plan, _ = migrate({**APP, "package-lock.json": "{}", "pnpm-lock.yaml": "{}"})
    assert plan.commands == ["npm install --package-lock-only", "pnpm install"]


LOCKED = {
    "package-lock.json": '{"packages": {"node_modules/NAME": {"version": "VERSION"}}}',
    "pnpm-lock.yaml": "packages:\n  'NAME@VERSION(peer@1.0.0)': {}\n",
    "bun.lock": '{"packages": {"NAME": ["NAME@VERSION", "", {},],},}',
    "yarn.lock": '# yarn lockfile v1\n\n"NAME@*", "NAME@latest":\n  version "VERSION"\n',
}


@pytest.mark.parametrize("name", ["zod", "@langchain/core"])
@pytest.mark.parametrize(
    ("lock", "text"),
    [
        *LOCKED.items(),
        ("pnpm-lock.yaml", "packages:\n  /NAME/VERSION_peer@1.0.0: {}\n"),
        ("bun.lockb", "\0\1https://registry.invalid/NAME/-/file-VERSION.tgzhttps://\0"),
        ("yarn.lock", '"NAME@npm:*":\r\n  version: VERSION\r\n'),
    ],
)
def test_each_kind_of_lock_file_is_read(lock, text, name):
    data = text.replace("NAME", name).replace("VERSION", "0.3.9").encode()
    assert locked(Packages(MemoryTree({lock: data})), "package.json", name) == (0, 3, 9)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("@langchain/openai", "0.5.0", "1.0.0"),
        ("@langchain/openai", "~0.5.0", "~1.0.0"),
        ("@langchain/openai", ">=0.3 <0.6", "^1.0.0"),
        ("zod", "^3.22.4", "^3.25.76"),
        ("zod", "3.x", "^3.25.76"),
        ("zod", "^3.22 || ^4", "^3.25.76 || ^4"),
        ("zod", ">=3", ">=3.25.76"),
        ("zod", "4.0.5", "4.0.5"),
    ],
)
def test_a_range_keeps_its_style_and_zod_its_major_version(name, before, after):
    _, files = migrate({**APP, "package.json": manifest({**BEFORE_1, name: before})})
    assert dependencies(files)[name] == after


@pytest.mark.parametrize(
    ("options", "scripts", "severities"),
    [
        ('"moduleResolution": "Node"', {"build": "tsc -p ."}, ["blocker"]),
        ('"moduleResolution": "node10"', {"start": "tsx app.ts"}, ["note"]),
        ('"moduleResolution": "bundler"', {"build": "tsc"}, []),
    ],
)
def test_a_module_resolution_that_finds_no_subpaths_is_reported(options, scripts, severities):
    plan, _ = migrate(
        {
            **APP,
            "package.json": manifest(BEFORE_1, scripts=scripts),
            "tsconfig.json": f'// ours\n{{"compilerOptions": {{{options},}}}}',
            "more.ts": 'export { ToolNode } from "@langchain/langgraph/prebuilt";',
        }
    )
    assert [f.severity for f in plan.findings if f.code.id == "SM312"] == severities


def test_a_broken_manifest_is_a_blocker():
    plan, after = migrate({**APP, "package.json": '{"dependencies": '})
    assert [finding.code.id for finding in plan.blockers] == ["SM306"]
    assert after["package.json"] == '{"dependencies": '


def test_a_workspace_lifts_the_packages_that_share_objects_and_no_others():
    core = {"@langchain/core": "^0.3.61"}
    _, after = migrate(
        {
            "package.json": manifest({}, workspaces=["packages/*"]),
            "packages/api/package.json": manifest({**BEFORE_1, "shared": "*"}, name="api"),
            "packages/api/app.ts": f"{IMPORT}{TEAM};\n",
            "packages/shared/package.json": manifest(core, name="shared"),
            "packages/other/package.json": manifest(core, name="other"),
        }
    )
    assert dependencies(after, "packages/shared/package.json") != core
    assert dependencies(after, "packages/other/package.json") == core


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import { Document } from 'langchain/document';", "'@langchain/core/documents'"),
        ('export { LLMChain } from "langchain/chains";', '"@langchain/classic/chains"'),
        (
            'const { TextSplitter } = require("langchain/text_splitter");',
            '"@langchain/textsplitters"',
        ),
        ('import { pull } from "langchain/hub";', '"langchain/hub"'),
    ],
)
def test_moved_imports_follow(old, new):
    _, after = migrate({**OLD_APP, "more.ts": old})
    assert new in after["more.ts"]
    assert any(new[1:].startswith(name) for name in dependencies(after))


def test_imports_stay_in_a_project_that_is_not_lifted_or_on_request():
    code = 'import { Document } from "langchain/document";\n'
    assert migrate({**APP, "more.ts": code})[1]["more.ts"] == code
    rules = frozenset({"supervisor", "manifests"})
    assert migrate({**OLD_APP, "more.ts": code}, rules=rules)[1]["more.ts"] == code


def test_an_unused_import_of_a_removed_name_goes():
    plan, after = migrate({**OLD_APP, "more.ts": SEARCH.splitlines(True)[0] + "run();\n"})
    assert (targets(plan), after["more.ts"]) == (["tools"], "run();\n")


@pytest.mark.parametrize(
    ("pins", "code", "forced"),
    [
        ({}, SEARCH, "SM310"),
        ({"@langchain/openai": "file:vendor/openai.tgz"}, "", "SM306"),
        ({"langfuse-langchain": "^3.37.2"}, "", "SM309"),
        ({"@langchain/langgraph": "^0.2.71"}, SEARCH, "SM310"),
    ],
)
def test_what_1_x_would_break_keeps_the_package_below_it(pins, code, forced):
    moved = 'export { Document } from "langchain/document";\n'
    files = {**APP, "package.json": manifest({**BEFORE_1, **pins}), "more.ts": code + moved}
    plan, after = migrate(files)
    assert (targets(plan), codes_of(plan)) == (["graph"], ["SM402"])
    kept = {name: spec for name, spec in {**BEFORE_1, **pins}.items() if name != LIBRARY}
    assert dependencies(after) == {**kept, "uuid": "^11.0.0", "zod": "^3.23.8"}
    assert after["more.ts"] == code + moved
    for only_in_1_x in ('"langchain"', "zod/v4", "utils/uuid", "isInstance"):
        assert only_in_1_x not in after["app.ts"] + after["subagents.ts"]

    plan, _ = migrate(files, target="tools")
    assert (targets(plan), [f.code.id for f in plan.blockers]) == (["tools"], [forced])


@pytest.mark.parametrize(
    ("release", "target", "chosen", "code"),
    [
        ("1.4.7", "auto", "graph", "SM402"),
        ("1.4.7", "tools", "tools", "SM323"),
    ],
)
def test_a_lift_must_not_thin_a_stream_of_tokens(release, target, chosen, code):
    stream = f'send(await {TEAM}.compile().stream(input, {{ streamMode: "messages" }}));\n'
    pinned = manifest({**CURRENT, "@langchain/langgraph": release})
    plan, after = migrate({**APP, "chat.ts": HEAD + stream, "package.json": pinned}, target=target)
    assert targets(plan) == [chosen, chosen]
    assert code in codes_of(plan)
    assert dependencies(after)["@langchain/langgraph"] == (
        release if chosen == "graph" else "1.7.0"
    )


def test_a_release_too_old_for_the_helpers_is_lifted_all_the_same():
    oldest = manifest({**BEFORE_1, "@langchain/langgraph": "0.2.40"})
    plan, _ = migrate({**APP, "package.json": oldest, "more.ts": SEARCH})
    assert [finding.code.id for finding in plan.blockers] == ["SM310"]


def test_a_new_dependency_agrees_with_its_override():
    overridden = manifest(BEFORE_1, overrides={"zod": "3.25.32"})
    _, after = migrate({**APP, "package.json": overridden, "more.ts": SEARCH})
    assert dependencies(after)["zod"] == "3.25.32"


def test_a_removed_method_is_named():
    plan, _ = migrate({**OLD_APP, "more.ts": "// langchain\nretriever.getRelevantDocuments(q);\n"})
    assert "SM324" in codes_of(plan)


def with_worker(options, rest=".compile();"):
    return (
        'import { createReactAgent } from "@langchain/langgraph/prebuilt";\n'
        f'const own = createReactAgent({{ name: "own", {options} }});\n'
        f"const app = createSupervisor({{ agents: [own], llm }}){rest}\n"
    )


def test_a_worker_from_a_factory_is_converted_with_its_checkpointer():
    app = with_worker("llm: model, tools, checkpointSaver: saver").replace(
        "[own]", "[make(llm, [])]"
    )
    _, code = migrate_app(app.replace("const own =", "const make = (model, tools) =>"))
    assert "checkpointer: saver" in code and "createReactAgent" not in code


def test_a_plain_worker_is_converted():
    plan, code = migrate_app(with_worker('llm, tools: [clock], prompt: "Tell the time."'))
    assert (
        'createAgent({ name: "own", model: llm, tools: [clock], systemPrompt: "Tell the time.", '
        'middleware: [workerMiddleware()], version: "v1" }).graph;'
    ) in flat(code)
    assert "createReactAgent" not in code
    assert upgrade_codes(plan) == []


@pytest.mark.parametrize(
    "app",
    [
        with_worker("llm, tools: [], prompt: (state) => state.messages"),
        with_worker("llm, tools: [], stateSchema: State"),
        with_worker("llm, tools: [], ...more"),
        with_worker("llm, tools: node", ".compile();\nconst node = new ToolNode([]);"),
        with_worker("llm, tools: [...more, clock]"),
        with_worker("llm: llm.bindTools([clock]), tools: [clock]"),
        with_worker("llm, tools: []", ".compile();\nconsole.log(await own.stream(input));"),
        with_worker("llm, tools: []", ".compile({ checkpointer: postgres });"),
        with_worker(
            "llm, tools: []", '.compile({ interruptBefore: ["own"], checkpointer: postgres });'
        ),
    ],
)
def test_a_worker_that_might_differ_stays_with_a_note(app):
    plan, code = migrate_app(app)
    assert app.splitlines()[1] in code
    assert "SM330" in codes_of(plan)
