"""The other places that set a package's versions: overrides, catalogs and lock files."""

import json

import pytest

from codemods.knowledge.packages.npm import CORE, FLOORS, dotted
from tests.codemods.typescript.apps import BEFORE_1, HEAD, LIBRARY, TEAM, manifest, migrate, targets
from tests.support import codes_of

APP = {"app.ts": f"{HEAD}{TEAM};\n"}
FLOOR = dotted(FLOORS[CORE])


@pytest.mark.parametrize(
    ("entries", "is_raised"),
    [
        ({"overrides": {"@langchain/langgraph": {CORE: "0.3.80"}}}, True),
        ({"overrides": {"kit@2": {"inner": {CORE: {".": "0.3.80"}}}}}, True),
        ({"resolutions": {f"**/{CORE}": "0.3.80"}}, True),
        ({"resolutions": {f"@acme/kit/**/{CORE}": "0.3.80"}}, True),
        ({"pnpm": {"overrides": {f"kit@>=1>{CORE}": "0.3.80"}}}, True),
        ({"pnpm": {"overrides": {f"{CORE}@>=0.3": "0.3.80"}}}, True),
        ({"pnpm": {"overrides": {f"{CORE}@<0.3.80": "0.3.80"}}}, False),
        ({"resolutions": {"**/core": "0.3.80"}}, False),
    ],
)
def test_an_override_of_any_shape_is_raised(entries, is_raised):
    _, after = migrate({**APP, "package.json": manifest(BEFORE_1, **entries)})
    ((key, before),) = entries.items()
    expected = json.dumps(before).replace('"0.3.80"', f'"^{FLOOR}"' if is_raised else '"0.3.80"')
    assert json.dumps(json.loads(after["package.json"])[key]) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [("0.3.80", f"^{FLOOR}"), ("'^0.3.80'", f"'^{FLOOR}'"), ("&core 0.3.80", f"&core ^{FLOOR}")],
)
def test_an_override_in_the_workspace_file_is_raised_in_place(before, after, newline):
    text = f'# café{newline}overrides:{newline}  "{CORE}": RANGE # why{newline}'
    files = {"package.json": manifest(BEFORE_1), "pnpm-lock.yaml": "{}"}
    plan, new = migrate({**APP, **files, "pnpm-workspace.yaml": text.replace("RANGE", before)})
    assert new["pnpm-workspace.yaml"] == text.replace("RANGE", after)
    assert (plan.commands, plan.blockers) == (["pnpm install"], [])


def test_a_catalog_is_raised_for_all_that_use_it_and_another_is_left():
    catalog = "".join(f'  "{name}": {spec}\n' for name, spec in BEFORE_1.items())
    legacy = f'catalogs:\n  legacy:\n    "{CORE}": ^0.2.0\n'
    plan, after = migrate(
        {
            "package.json": manifest({}),
            "pnpm-workspace.yaml": f"packages: ['*']\ncatalog:\n{catalog}{legacy}",
            "api/package.json": manifest(dict.fromkeys(BEFORE_1, "catalog:")),
            "api/app.ts": APP["app.ts"],
            "jobs/package.json": manifest({CORE: "catalog:", "@langchain/openai": "^0.5.0"}),
            "old/package.json": manifest({CORE: "catalog:legacy", "@langchain/openai": "^0.3.0"}),
        }
    )
    workspace = after["pnpm-workspace.yaml"]
    assert f'"{CORE}": ^{FLOOR}\n' in workspace and workspace.endswith(legacy)
    assert LIBRARY not in workspace and not plan.blockers
    assert "^1.0.0" in after["jobs/package.json"] and "^0.3.0" in after["old/package.json"]


def test_the_overrides_and_catalogs_of_a_root_without_langchain_are_raised():
    root = manifest(
        {}, workspaces={"packages": ["*"], "catalog": {CORE: "0.3.80"}}, overrides={CORE: "0.3.80"}
    )
    api = manifest({**BEFORE_1, CORE: "catalog:"})
    _, after = migrate({"package.json": root, "api/package.json": api, "api/app.ts": APP["app.ts"]})
    assert after["package.json"] == root.replace("0.3.80", f"^{FLOOR}")


def test_a_lock_file_of_two_documents_is_read():
    lock = f"---\npackages:\n  pnpm@11.0.0: {{}}\n---\npackages:\n  '{CORE}@0.3.80': {{}}\n"
    floating = manifest(dict.fromkeys(BEFORE_1, "latest"))
    _, after = migrate({**APP, "package.json": floating, "pnpm-lock.yaml": lock})
    assert json.loads(after["package.json"])["dependencies"][CORE] == f"^{FLOOR}"


def locked(name, peer):
    entry = {"version": "2.0.0", "peerDependencies": {CORE: peer}}
    return {"package-lock.json": json.dumps({"packages": {f"node_modules/{name}": entry}})}


@pytest.mark.parametrize(
    ("pins", "files", "is_held"),
    [
        ({"mem0ai": "2.4.0"}, {}, True),
        ({"mem0ai": "^2.4.0"}, {}, False),
        ({"kit": "^2"}, locked("kit", ">=0.2 <0.4"), True),
        ({"kit": "^2"}, locked("kit", "^0.3 || ^1"), False),
        ({"acme-langchain": "^2"}, {}, True),
        ({"acme-langchain": "^2"}, locked("acme-langchain", ">=0.3"), False),
        ({"@langfuse/langchain": "^4"}, {}, False),
        ({}, {"pnpm-workspace.yaml": f"overrides:\n  '{CORE}': file:core.tgz\n"}, True),
    ],
)
def test_another_package_holds_the_versions_unless_it_is_shown_to_admit_1_x(pins, files, is_held):
    plan, _ = migrate({**APP, "package.json": manifest({**BEFORE_1, **pins}), **files})
    assert (targets(plan), "SM402" in codes_of(plan)) == (
        ["graph" if is_held else "tools"],
        is_held,
    )


@pytest.mark.parametrize(
    ("rest", "target"), [("", "tools"), ('.compile({ interruptBefore: ["math"] })', "graph")]
)
def test_a_later_apply_upgrades_once_the_hold_is_gone(rest, target):
    app = {"app.ts": f"{HEAD}{TEAM}{rest};\n"}
    _, held = migrate({**app, "package.json": manifest({**BEFORE_1, "mem0ai": "2.4.0"})})
    plan, after = migrate({**held, "package.json": held["package.json"].replace("2.4.0", "2.4.1")})
    assert targets(plan) == [target]
    assert json.loads(after["package.json"])["dependencies"][CORE] == f"^{FLOOR}"


@pytest.mark.parametrize(
    ("core", "others", "raised"),
    [
        ("0.3.57", "{}", FLOOR),
        ("0.3.57", "^{}", f"^{FLOOR}"),
        ("~0.3.57", "~{}", f"^{FLOOR}"),
        ("1.4.1", "^{}", "^1.4.1"),
    ],
)
def test_core_stays_capped_only_where_nothing_that_needs_it_floats(core, others, raised):
    pins = {
        CORE: core,
        "@langchain/openai": others.format("0.5.0"),
        LIBRARY: others.format("1.0.1"),
    }
    _, after = migrate({**APP, "package.json": manifest(pins)})
    assert json.loads(after["package.json"])["dependencies"][CORE] == raised


@pytest.mark.parametrize(("before", "raised"), [("^0.5.0", "^1.0.0"), (">=0.5.0", ">=1.0.0")])
def test_a_provider_follows_an_open_range_of_core(before, raised):
    pins = {CORE: ">=0.3.57", "@langchain/openai": before, LIBRARY: "*"}
    _, after = migrate({**APP, "package.json": manifest(pins)})
    assert json.loads(after["package.json"])["dependencies"]["@langchain/openai"] == raised
