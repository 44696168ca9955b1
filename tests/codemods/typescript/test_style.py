"""New code is written as the file is, and the rest of the file stays as it was."""

import re

import pytest

from tests.codemods.typescript.apps import HEAD, IMPORT, LIBRARY, TEAM, manifest, migrate

TALL = """\
export function build() {
  return createSupervisor({
    agents: [poet, critic],
    llm,
    prompt: `Lead.
  Be brief.`,
  }).compile();
}
"""
REQUIRED = f'const {{ createSupervisor }} = require("{LIBRARY}");\n'


def test_quotes_and_semicolons():
    _, after = migrate({"app.ts": (HEAD + TALL).replace('"', "'").replace(";", "")})
    assert not re.search('[";]', after["app.ts"])
    assert "from '@langchain/core/messages'\n" in after["subagents.ts"]


@pytest.mark.parametrize("step", ["\t", "    "])
def test_indentation(step):
    _, after = migrate({"app.ts": HEAD + TALL.replace("  ", step)})
    assert f"\n{step * 2}middleware: [supervisorMiddleware()],\n" in after["app.ts"]
    assert f"\n{step}return ordered;\n" in after["subagents.ts"]


@pytest.mark.parametrize("target", ["tools", "graph"])
def test_line_ends_and_the_byte_order_mark(target):
    data = b"\xef\xbb\xbf" + (HEAD + TALL).replace("\n", "\r\n").encode() + b"// caf\xe9\r\n"
    _, after = migrate({"app.ts": data}, target=target)
    assert after["app.ts"].startswith(b"\xef\xbb\xbfimport ")
    assert after["app.ts"].endswith(b"// caf\xe9\r\n")
    assert b"`Lead.\r\n  Be brief.`" in after["app.ts"]
    for written in (after["app.ts"], after["subagents.ts"].encode()):
        assert not re.search(rb"(?<!\r)\n|\r\r", written)


@pytest.mark.parametrize("target", ["tools", "graph"])
def test_every_comment_is_kept_once_or_goes_with_its_option(target):
    code = """\
const workflow = createSupervisor( // 1
  {
    // 2
    agents: [
      poet, // 3
      /* 4 */ critic,
      // 5
    ],
    llm /* 6 */,
    prompt: // 7
      "Lead.",
    outputMode: "full_history", // 8
    addHandoffBackMessages: false, // 9
    // 10
    preModelHook: trim,
    stateSchema: /* 11 */ State,
    contextSchema: /* 12 */ Context,
    verbose: true, // 13
    // 14
  },
);
export const app = workflow.compile({
  store, // 15
});
"""
    _, after = migrate({"app.ts": HEAD + code}, target=target)
    found = re.findall(r"/[/*] (\d+)", after["app.ts"])
    assert sorted(map(int, found)) == [n for n in range(1, 16) if (n, target) != (9, "tools")]
    assert re.search(r"// 10\n *preModelHook\(", after["app.ts"])


def test_a_value_on_the_next_line_stays_there():
    value = '\n    "Lead. " +\n    "Be brief.",\n'
    code = f"createSupervisor({{\n  agents: [poet],\n  llm,\n  prompt:{value}}});\n"
    assert f"  systemPrompt:{value}" in migrate({"app.ts": HEAD + code})[1]["app.ts"]


@pytest.mark.parametrize(
    ("path", "head", "kind", "helpers", "specifier"),
    [
        ("app.ts", IMPORT, "module", "subagents.ts", "./subagents.js"),
        ("app.ts", IMPORT, "commonjs", "subagents.ts", "./subagents"),
        ("app.ts", IMPORT + 'import "./parts";\n', "module", "subagents.ts", "./subagents"),
        ("app.ts", IMPORT + 'import "./parts.ts";\n', "module", "subagents.ts", "./subagents.ts"),
        ("app.tsx", IMPORT, "commonjs", "subagents.ts", "./subagents"),
        ("app.mts", IMPORT, "commonjs", "subagents.mts", "./subagents.mjs"),
        ("app.cts", IMPORT, "module", "subagents.cts", "./subagents.cjs"),
        ("app.js", IMPORT, "module", "subagents.js", "./subagents.js"),
        ("app.mjs", IMPORT, "commonjs", "subagents.mjs", "./subagents.mjs"),
        ("app.js", REQUIRED, "commonjs", "subagents.js", "./subagents"),
        ("app.cjs", REQUIRED, "module", "subagents.cjs", "./subagents.cjs"),
    ],
)
def test_the_helpers_take_the_files_language_and_module_system(
    path, head, kind, helpers, specifier
):
    _, after = migrate({path: f"{head}{TEAM};\n", "package.json": manifest(type=kind)})
    assert f'"{specifier}"' in after[path]
    assert ("module.exports = {" in after[helpers]) == (head == REQUIRED)
    assert (": Subagent" in after[helpers]) == helpers.endswith("ts")


def test_only_the_helpers_in_use_are_written():
    helpers = migrate({"app.ts": f"{HEAD}{TEAM};\n"})[1]["subagents.ts"]
    exported = re.findall(r"export \w+ (\w+)", helpers)
    assert exported == ["subagentTool", "lastMessage", "supervisorMiddleware"]
    assert not re.search("RemoteGraph|supervisorGraph|agentState|keptAsResults", helpers)


def test_helpers_stay_out_of_a_folder_whose_files_are_routes():
    _, after = migrate({"api/chat.ts": f"{IMPORT}{TEAM};\n", "vercel.json": "{}"})
    assert '"../subagents.js"' in after["api/chat.ts"]
    assert "subagents.ts" in after


def test_a_hash_bang_and_a_directive_stay_first():
    start = '#!/usr/bin/env node\n"use server";\n'
    assert migrate({"app.ts": f"{start}{IMPORT}{TEAM};\n"})[1]["app.ts"].startswith(start)
