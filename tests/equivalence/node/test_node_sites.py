"""Finding supervisors in source, and what the launcher says when it cannot start."""

import pytest

from equivalence import Settings
from equivalence.discovery.node import NODE
from equivalence.discovery.node.bundled import prepare_bundled_packages
from equivalence.errors import CheckError
from equivalence.language import Entry
from migrate.check.trees import side_at

IMPORT = 'import { createSupervisor as make } from "@langchain/langgraph-supervisor";\n'


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("export async function build() { return make({}); }", "build"),
        ("export const build = (n = 1) => [1].map(() => make<State>({}));", "build"),
        ("export default function () { make({}); }", "default"),
        ("export class Team { constructor() { make({}); } }", "new Team()"),
        ("export class Team { async start() { make({}); } }", "new Team().start()"),
        ("export class Team { static start() { make({}); } }", "Team.start()"),
    ],
)
def test_a_factory_is_tried_after_its_module(make_side, code, name):
    [site] = NODE.find_sites(make_side({"team.ts": IMPORT + code}))
    assert site.lines == (2, 2)
    assert site.attempts == (Entry("team.ts"), Entry("team.ts", name))


def test_callers_are_tried_before_arguments_are_guessed(make_side):
    files = {
        "src/team/index.ts": IMPORT + "export const build = (names: string[]) => make({});",
        "src/served.ts": 'import { build } from "~team";',
        "tsconfig.json": '{"compilerOptions": {"paths": {"~team": ["./src/team"]}}}',
        "cli.cjs": 'require("./src/served.js"); if (require.main === module) {}',
        "src/team/index.test.ts": IMPORT + 'import "./index"; make({});',
        "langgraph.json": '{"graphs": {"team": "./src/served.ts:graph", "other": "./x.ts:g"}}',
    }
    [site] = NODE.find_sites(make_side(files))
    assert site.attempts == (
        Entry("src/team/index.ts"),
        Entry("src/served.ts", "graph"),
        Entry("src/served.ts"),
        Entry("cli.cjs", main=True),
        Entry("src/team/index.ts", "build"),
    )


def test_a_function_of_the_same_name_is_no_site(make_side):
    side = make_side({"own.js": "createSupervisor({}); createAgent({});", "langgraph.json": "["})
    assert NODE.find_sites(side) == []


def test_a_migrated_app_is_a_guess(make_side):
    [site] = NODE.find_sites(make_side({"a.js": "createAgent({ tools: [subagentTool(a)] })"}))
    assert (site.file, site.certain) == ("a.js", False)


@pytest.mark.parametrize(
    ("old", "new", "is_module"),
    [
        ("export const a = await load();", "", True),
        ("try { for await (const a of all()) {} } catch {}", "", True),
        ("async function* a() { await load(); }", "export const a = await load();", False),
    ],
)
def test_top_level_await_in_the_old_app_makes_its_package_a_module(make_side, old, new, is_module):
    files = {"package.json": "{}", "team.ts": IMPORT + 'import "./a";', "seed.ts": "await seed();"}
    sides = [make_side({**files, "a.ts": old}, "old"), make_side({**files, "a.ts": new}, "new")]
    prepare_bundled_packages(sides, Settings())
    assert {"module" in (side.folder / "package.json").read_text() for side in sides} == {is_module}


def test_without_node(make_side, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CheckError, match=r"Install Node\.js 20"):
        NODE.launch(make_side({"team.ts": IMPORT}))


def test_with_an_old_node(make_side, monkeypatch, tmp_path):
    (tmp_path / "node").write_text("#!/bin/sh\necho v18.19.0 /opt/node\n")
    (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CheckError, match=r"is Node\.js 18\.19"):
        NODE.launch(make_side({"team.ts": IMPORT}))


def test_without_the_packages(make_side, monkeypatch):
    monkeypatch.setattr("equivalence.discovery.node.launcher._global_tsx", lambda: None)
    side = side_at(make_side({"team.ts": IMPORT}).folder)
    with pytest.raises(CheckError, match="npm install`"):
        NODE.launch(side)
    package = side.folder / "node_modules/@langchain/langgraph"
    package.mkdir(parents=True)
    (package / "package.json").write_text("{}")
    with pytest.raises(CheckError, match="npm install --save-dev tsx"):
        NODE.launch(side)
