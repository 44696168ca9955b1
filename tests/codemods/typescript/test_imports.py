"""Uses are found by resolving imports, and the new imports take the old one's form."""

import pytest

from tests.codemods.typescript.apps import IMPORT, LIBRARY, PARTS, flat, migrate, targets
from tests.support import codes_of

OPTIONS = "({ agents: [poet], llm })"
FROM = f'from "{LIBRARY}";\n'
LOAD = f'("{LIBRARY}")'
STATIC, REQUIRED = 'import { createAgent } from "langchain"', '= require("langchain")'
CHANGED = {
    "alias": ("a.ts", f"import {{ createSupervisor as make }} {FROM}make{OPTIONS};", STATIC),
    "namespace": ("a.mts", f"import * as all {FROM}all.createSupervisor{OPTIONS};", STATIC),
    "by string": ("a.mjs", f"import * as all {FROM}all['createSupervisor']{OPTIONS};", STATIC),
    "constant": ("a.js", f"{IMPORT}const make = createSupervisor;\nmake{OPTIONS};", STATIC),
    "type arguments": ("a.ts", f"{IMPORT}createSupervisor<any, any>{OPTIONS};", STATIC),
    "jsx": ("a.tsx", f"{IMPORT}const view = <p>{{createSupervisor{OPTIONS}.name}}</p>;", STATIC),
    "require": (
        "a.cjs",
        f"const {{ createSupervisor }} = require{LOAD};\ncreateSupervisor{OPTIONS};",
        REQUIRED,
    ),
    "whole module": (
        "a.cjs",
        f"const all = require{LOAD};\nall.createSupervisor{OPTIONS};",
        REQUIRED,
    ),
    "member": ("a.cjs", f"const make = require{LOAD}.createSupervisor;\nmake{OPTIONS};", REQUIRED),
    "inline": ("a.cjs", f"require{LOAD}.createSupervisor{OPTIONS};", REQUIRED),
    "import equals": (
        "a.cts",
        f"import all = require{LOAD};\nall.createSupervisor{OPTIONS};",
        '"langchain"',
    ),
    "dynamic": (
        "a.ts",
        f"async function make() {{\n  const {{ createSupervisor }} = await import{LOAD};\n"
        f"  return createSupervisor{OPTIONS};\n}}",
        '{\n  const { createAgent } = await import("langchain");',
    ),
    "then": (
        "a.mjs",
        f"import{LOAD}.then(({{ createSupervisor }}) => createSupervisor{OPTIONS});",
        STATIC,
    ),
}
UNCHANGED = {
    "own function": f"const createSupervisor = (x) => x;\ncreateSupervisor{OPTIONS};",
    "own module": f'import {{ createSupervisor }} from "./own.js";\ncreateSupervisor{OPTIONS};',
    "swarm": f'import {{ createSwarm }} from "@langchain/langgraph-swarm";\ncreateSwarm{OPTIONS};',
    "comment": f"// {IMPORT}// createSupervisor{OPTIONS};",
    "text": f"const guide = `{IMPORT}createSupervisor{OPTIONS};`;",
}


@pytest.mark.parametrize(("path", "code", "new_import"), CHANGED.values(), ids=CHANGED)
def test_each_import_form_is_followed_and_removed(path, code, new_import):
    plan, after = migrate({path: code + "\n"})
    assert targets(plan) == ["tools"]
    assert not plan.blockers
    assert new_import in after[path]
    assert "createAgent({ tools: [subagentTool(poet, { returns: lastMessage })]" in flat(
        after[path]
    )
    assert LIBRARY not in after[path] + after["package.json"]
    assert "createSupervisor" not in after[path]


@pytest.mark.parametrize("code", UNCHANGED.values(), ids=UNCHANGED)
def test_look_alikes_are_left_alone(code):
    plan, after = migrate({"a.ts": code})
    assert (plan.sites, plan.blockers, after["a.ts"]) == ([], [], code)


def test_a_parameter_hides_the_import():
    own = f"export const own = (createSupervisor) => createSupervisor{OPTIONS};\n"
    plan, after = migrate({"a.js": f"{IMPORT}{own}createSupervisor{OPTIONS};\n"})
    assert targets(plan) == ["tools"]
    assert own in after["a.js"]


@pytest.mark.parametrize("passed_on", ["{ createSupervisor }", "*"])
def test_a_re_export_is_followed_through_a_path_alias(passed_on):
    plan, after = migrate(
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}, /* ok */}',
            "src/kit.ts": f"export {passed_on} {FROM}export const size = 2;\n",
            "src/a.ts": f'import {{ createSupervisor, size }} from "@/kit";\n'
            f"createSupervisor{OPTIONS};\nsize;\n",
        }
    )
    assert targets(plan) == ["tools"]
    assert after["src/kit.ts"] == "export const size = 2;\n"
    assert 'import { size } from "@/kit";' in after["src/a.ts"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ReturnType<typeof createSupervisor>", "TeamBuilder"),
        ('ReturnType<ReturnType<typeof createSupervisor>["compile"]>', "TeamGraph"),
        ("Parameters<typeof createSupervisor>[0]", "CreateSupervisorParams"),
    ],
)
def test_the_type_of_the_function_is_replaced(old, new):
    _, after = migrate({"a.ts": f"{IMPORT}export type Team = {old};\n"})
    assert f"export type Team = {new};" in after["a.ts"]
    assert LIBRARY not in after["a.ts"]


def test_other_exports_come_from_the_helpers_or_from_langgraph():
    code = (
        f"import {{ createHandoffTool, type OutputMode, withAgentName }} {FROM}"
        "export const all: [unknown, unknown, OutputMode?] = [createHandoffTool, withAgentName];\n"
    )
    _, after = migrate({"a.ts": code})
    assert 'import { withAgentName } from "@langchain/langgraph/prebuilt";' in after["a.ts"]
    assert 'import { createHandoffTool, type OutputMode } from "./subagents.js";' in after["a.ts"]
    assert "export function createHandoffTool" in after["subagents.ts"]


@pytest.mark.parametrize(
    ("code", "blocker"),
    [
        (f"{IMPORT}export const makers = [createSupervisor];\n", "SM102"),
        (f"import * as all {FROM}register(all);\n", "SM102"),
        (f'const name = "{LIBRARY}";\nawait import(name);\n', "SM102"),
        (f"import {{ secret }} {FROM}secret();\n", "SM104"),
        (f"{IMPORT}createSupervisor({{ agents: [] }});\n", "SM103"),
        (f'{IMPORT}createSupervisor({{ agents, llm, outputMode: "all" }});\n', "SM103"),
        (f"{IMPORT}createSupervisor{OPTIONS};\nconst = ;\n", "SM101"),
    ],
)
def test_what_cannot_be_followed_stays_and_keeps_the_library(code, blocker):
    plan, after = migrate({"a.ts": code})
    assert [finding.code.id for finding in plan.blockers] == [blocker]
    assert after["a.ts"] == code
    assert LIBRARY in after["package.json"]


def test_a_broken_file_does_not_stop_the_rest():
    good = f"{IMPORT}createSupervisor{OPTIONS};\n"
    plan, _ = migrate({"bad.ts": good + "const = ;\n", "good.ts": good})
    assert targets(plan) == [None, "tools"]
    assert {"SM101", "SM305"} <= set(codes_of(plan))


def test_no_name_or_file_of_the_owner_is_taken():
    code = f"{IMPORT}const lastMessage = 1, createAgent = 2;\ncreateSupervisor{OPTIONS};\n"
    _, after = migrate({"a.ts": code, "subagents.js": PARTS})
    assert after["subagents.js"] == PARTS
    assert "createAgent as createLangChainAgent" in after["a.ts"]
    assert "lastMessage as returnLastMessage" in after["a.ts"]
    assert '"./subagents2.js"' in after["a.ts"]


def test_a_later_run_adds_to_the_helpers_and_keeps_the_owners_edits():
    _, after = migrate({"a.ts": f"{IMPORT}createSupervisor{OPTIONS};\n"})
    after["subagents.ts"] += "// Ours.\n"
    later = f"{IMPORT}createSupervisor({{ agents, llm, postModelHook }});\n"
    _, again = migrate({**after, "b.ts": later})
    assert again["subagents.ts"].count("function subagentTool") == 1
    assert "// Ours.\n" in again["subagents.ts"]
    assert "export function postModelHook" in again["subagents.ts"]


def test_both_languages_move_in_one_plan():
    python = (
        "from langgraph_supervisor import create_supervisor\n\n"
        "app = create_supervisor([poet], model=llm).compile()\n"
    )
    plan, after = migrate({"web/a.ts": f"{IMPORT}createSupervisor{OPTIONS};\n", "api/a.py": python})
    assert [(site.language, site.target) for site in plan.sites] == [
        ("python", "tools"),
        ("typescript", "tools"),
    ]
    assert "create_agent(" in after["api/a.py"]
    assert "createAgent(" in after["web/a.ts"]
