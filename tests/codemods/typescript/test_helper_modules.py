"""Helper modules: what goes into them, adding to an earlier one, and taking helpers out."""

import re
from pathlib import Path

import pytest

from codemods.knowledge.helpers import HELPERS_VERSION
from codemods.typescript.emit.pruning import pruned
from codemods.typescript.emit.written import helpers_in
from codemods.typescript.links import exports
from codemods.typescript.syntax import Script
from tests.codemods.typescript.apps import HEAD, LIBRARY, TEAM, manifest, migrate

RELEASED = Path(__file__).parents[1] / "released"
APP = f"{HEAD}export const app = {TEAM}.compile();\n"
COMMONJS_APP = f'const {{ createSupervisor }} = require("{LIBRARY}");\n{TEAM}.compile();\n'
PLAIN = {"subagentTool", "lastMessage", "supervisorMiddleware"}


def module(text, path="subagents.ts"):
    source = Script(path, text if isinstance(text, bytes) else text.encode())
    assert not source.error_line
    return source


def released(sample):
    return (RELEASED / f"{sample}.txt").read_text("utf-8")


def written(**options):
    return migrate({"a.ts": APP}, **options)[1]["subagents.ts"]


def test_the_pattern_comes_first():
    assert helpers_in(module(written())).helpers[0].name == "subagentTool"


def test_keep_is_written_only_where_it_is_used():
    assert "keep" not in re.sub(r"(?s)/\*.*?\*/", "", written())
    assert written(keep="on").count("function subagentTool") == 1
    assert "keep?:" in written(keep="on")


def test_a_later_site_that_needs_keep_gets_it_in_the_same_module():
    first = written() + "\nexport const OURS = 1;\n"
    _, after = migrate({"subagents.ts": first, "b.ts": APP}, keep="on")
    helpers = after["subagents.ts"]
    assert '"./subagents.js"' in after["b.ts"]
    assert helpers.count("function subagentTool") == 1
    assert "keep?:" in helpers and "OURS = 1" in helpers
    assert not helpers_in(module(helpers)).edited


def test_an_edited_tool_is_never_replaced():
    edited = written().replace("Ask one agent at a time.", "One at a time, please.")
    _, after = migrate({"subagents.ts": edited, "b.ts": APP}, keep="on")
    assert after["subagents.ts"] == edited
    assert '"./subagents2.js"' in after["b.ts"]


@pytest.mark.parametrize("sample", ["1/tools.ts", "2/tools.ts", "2/after_prettier.ts"])
def test_an_earlier_releases_module_is_added_to(sample):
    before = module(released(sample))
    _, after = migrate({"subagents.ts": before.data.decode(), "b.ts": APP}, keep="on")
    now = module(after["subagents.ts"])
    assert "subagents2.ts" not in after
    assert set(exports(now)) == set(exports(before)) | PLAIN | {"keptAsResults"}
    assert helpers_in(now).version == HELPERS_VERSION
    assert all(helper.is_untouched for helper in helpers_in(now).helpers)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ask another agent for help.", "Ask a colleague."),
        ("import ", "// Copyright Acme.\n\nimport "),
        ('from "zod"', 'from "zod/v3"'),
    ],
)
def test_an_earlier_module_with_any_edit_is_left_as_it_is(old, new):
    edited = released("2/tools.ts").replace(old, new, 1)
    assert edited != released("2/tools.ts")
    _, after = migrate({"subagents.ts": edited, "b.ts": APP})
    assert after["subagents.ts"] == edited
    assert '"./subagents2.js"' in after["b.ts"]


def test_an_earlier_by_agent_stays_since_it_serves_more_modes():
    before = module(released("2/readers.ts"))
    _, after = migrate({"subagents.ts": before.data.decode(), "b.ts": APP})
    now = helpers_in(module(after["subagents.ts"]))
    assert now.named("byAgent").versions == {2}
    assert now.named("subagentTool").versions == {HELPERS_VERSION}
    assert {helper.name for helper in now.needed_by(["byAgent"])} == {
        helper.name for helper in helpers_in(before).needed_by(["byAgent"])
    }


@pytest.mark.parametrize("path", ["a.ts", "a.cjs"])
def test_pruning_keep_gives_the_module_that_a_private_site_gets(path):
    files = {path: APP if path == "a.ts" else COMMONJS_APP, "package.json": manifest()}
    name = path.replace("a.", "subagents.")
    private, kept = (migrate(files, keep=keep)[1][name] for keep in ("off", "on"))
    assert pruned(module(kept, name), PLAIN, keep=False).decode() == private


def test_pruning_an_earlier_releases_module_drops_keep_too():
    assert pruned(module(released("2/readers.ts")), PLAIN, keep=False).decode() == written()


def test_pruning_spares_what_the_owner_wrote_or_edited():
    edited = written(keep="on").replace('name: "KeptAsResults"', 'name: "Kept"')
    left = pruned(module(f"{edited}\nconsole.log(toolNameFor);\n"), (), keep=False).decode()
    assert 'name: "Kept"' in left and "function withKeptAsResult" in left
    assert "function toolNameFor" in left
    assert "function supervisorMiddleware" not in left and "isGraphBubbleUp" not in left


def test_a_module_that_nothing_imports_from_goes():
    assert pruned(module(written()), (), keep=False) is None
