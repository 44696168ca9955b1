"""The old side is one whole moment of the project, or says what it lacks. No app is run here."""

import json
import shutil
import subprocess
import time
from argparse import Namespace

import pytest

from codemods.model.forms import Form
from equivalence import Settings
from migrate.check.analysis import SourceAnalysis
from migrate.check.app import copy_app, find_app
from migrate.check.baselines import Baseline
from migrate.check.doubts import doubts
from migrate.check.siblings import imported_packages, linked_packages, with_packages
from migrate.check.sides import named_sides, natural_sides
from migrate.check.supervisors import KnownSite, not_judged
from migrate.check.versions import Version, differing_paths
from migrate.cli import main
from migrate.errors import UserError
from tests.migrate.check.samples import APP, commit, snapshot, supervisor, write

WITH_RULES = {"app.py": f"import rules\n{APP}", "rules.py": "LIMIT = 100\n"}


def git(folder, *words):
    command = ["git", "-c", "protocol.file.allow=always", *words]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def later(folder, files):
    time.sleep(0.02)  # File systems stamp by a coarse clock.
    return write(folder, files)


def apply(*words):
    assert main(["apply", *map(str, words)]) == 0


def bare(folder):
    return natural_sides(find_app(folder), Namespace())


def at(folder, revision="HEAD"):
    return named_sides(find_app(folder), revision).pairs[0].old


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def gaps(folder, old, accept=()):
    analysis = SourceAnalysis(find_app(folder), old, Version(folder))
    found = doubts(old, Version(folder), analysis, ["app.py"], Settings(accept=accept))
    return {gap.id: gap.names for gap in found if gap.blocks}


@pytest.mark.parametrize("history", ["committed", "uncommitted", "no git"])
@pytest.mark.parametrize("target", ["auto", "graph"])
def test_after_an_apply_the_old_side_is_the_whole_project_before_it(tmp_path, history, target):
    project = write(tmp_path / "shop", {"gone.py": "x = 1\n", "prompt.md": "Be kind."})
    if history != "no git":
        commit(write(project, WITH_RULES if history == "committed" else {}))
    before = snapshot(write(project, WITH_RULES))
    apply(project, "--target", target)
    write(project, {"rules.py": "LIMIT = 9\n", "added.py": "", "prompt.md": "Be rude."})
    (project / "gone.py").unlink()
    if history == "committed":
        commit(project)

    (sides,) = bare(project).pairs
    copy = copy_app(find_app(project), sides.old, tmp_path / "scratch")

    assert snapshot(copy.folder) == {p: d for p, d in before.items() if not p.startswith(".git/")}
    assert sides.old.doubtful == [] and not sides.new.replaced


def test_a_moment_keeps_no_secrets_or_data_and_says_when_they_changed(tmp_path):
    files = {".env": "KEY=1", "keys.json": "2", "local.py": "KEY = 3", ".gitignore": "local.py"}
    write(tmp_path, {**files, "app.py": f"import local\nopen('keys.json')\n{APP}"})
    apply(tmp_path)
    moment = json.loads((tmp_path / ".migrate/journal/0001.json").read_text())["moment"]
    assert list(moment["files_zlib_base64"]) == ["app.py"]
    assert gaps(tmp_path, bare(tmp_path).pairs[0].old) == {}

    later(tmp_path, {"keys.json": "4", "local.py": "KEY = 5"})
    old = bare(tmp_path).pairs[0].old
    assert set(gaps(tmp_path, old)) == {"keys.json:old-files", "local.py:old-files"}
    assert set(gaps(tmp_path, old, accept=("keys.json:*",))) == {"local.py:old-files"}


def test_an_earlier_releases_journal_vouches_only_for_files_that_were_not_touched_since(tmp_path):
    apply(write(tmp_path, WITH_RULES))
    record = tmp_path / ".migrate/journal/0001.json"
    document = json.loads(record.read_text())
    del document["moment"]
    record.write_text(json.dumps(document))
    old = bare(tmp_path).pairs[0].old
    assert old.read("app.py") == WITH_RULES["app.py"].encode() and gaps(tmp_path, old) == {}

    later(tmp_path, {"rules.py": "LIMIT = 9\n", "unused.py": ""})
    assert gaps(tmp_path, bare(tmp_path).pairs[0].old) == {"rules.py:old-files": ("rules.py",)}


def test_applies_with_no_edit_between_them_share_one_old_side(tmp_path):
    commit(write(tmp_path, dict.fromkeys(["a.py", "b.py", "c.py"], APP)))
    apply(tmp_path / "a.py")
    apply(tmp_path / "b.py")
    (sides,) = bare(tmp_path).pairs
    assert {sides.old.read(name) for name in ("a.py", "b.py", "c.py")} == {APP.encode()}
    assert "c.py" in sides.new.replaced and not sides.only and not sides.left_out


def test_after_an_edit_between_applies_each_supervisor_has_its_own_old_side(tmp_path):
    commit(write(tmp_path, dict.fromkeys(["a.py", "b.py"], APP)))
    apply(tmp_path / "a.py")
    edit(tmp_path / "b.py", "Be brief.", "Be exact.")
    apply(tmp_path / "b.py")
    first, second = bare(tmp_path).pairs
    assert (first.left_out, second.only) == (("b.py",), ("b.py",))
    assert first.old.read("a.py") == APP.encode() and b"Be exact." in second.old.read("b.py")


def test_an_apply_that_git_took_back_is_no_old_side(tmp_path):
    commit(write(tmp_path, {"app.py": APP}))
    apply(tmp_path)
    git(tmp_path, "checkout", ".")
    git(tmp_path, "clean", "-fd")
    edit(tmp_path / "app.py", "Be brief.", "Be exact.")
    assert [b"Be exact." in one.old.read("app.py") for one in bare(tmp_path).pairs] == [True]
    apply(tmp_path)
    assert [b"Be exact." in one.old.read("app.py") for one in bare(tmp_path).pairs] == [True]


def test_a_baseline_comes_first_even_while_a_supervisor_is_on_the_library(tmp_path):
    write(tmp_path, {"app.py": APP, "migrate-baseline.json": "recorded"})
    first, second = bare(tmp_path).pairs
    assert isinstance(first.old, Baseline) and "app.py" in first.new.replaced
    assert second.only == ("app.py",)
    (live,) = natural_sides(find_app(tmp_path), Namespace(), needs_old_code=True).pairs
    assert live.old.read("app.py") == APP.encode()

    write(tmp_path, {"migrate.toml": 'check.baseline = "named.json"'})
    with pytest.raises(UserError, match=r"named\.json: cannot read the baseline"):
        bare(tmp_path)


@pytest.mark.parametrize("target", ["auto", "graph"])
def test_a_supervisor_migrated_elsewhere_is_not_compared_with_itself(tmp_path, target):
    commit(write(tmp_path, {"app.py": APP}))
    apply(tmp_path, "--target", target)
    shutil.rmtree(tmp_path / ".migrate")
    commit(tmp_path)
    with pytest.raises(UserError, match=r"nothing to check(?s:.*)such as --against \w+~1"):
        bare(tmp_path)

    (sides,) = bare(write(tmp_path, {"second.py": APP})).pairs
    assert sides.left_out == ("app.py",)


def test_a_file_is_judged_once_each_of_its_supervisors_has_run():
    sites = [KnownSite(path, Form.GRAPH, False, False) for path in ("a.py", "b.py", "b.py", "c.py")]
    judged = [supervisor(path="old.py", made_at=(("a.py", 3), ("b.py", 5)))]
    files = ["a.py", "b.py", "c.py", "tests/test_a.py"]
    assert not_judged(files, sites, judged) == ["b.py", "c.py"]


def test_a_revision_has_its_submodules_files_or_says_that_it_lacks_them(tmp_path):
    library = commit(write(tmp_path / "library", {"rules.py": "old"}))
    project = commit(write(tmp_path / "shop", {"app.py": f"from shared import rules\n{APP}"}))
    git(project, "submodule", "add", str(library), "shared")
    commit(project)
    commit(write(project / "shared", {"rules.py": "new", "added.py": ""}))
    commit(project)
    write(project, {"shared/rules.py": "newer"})
    old = at(project, "HEAD~1")
    assert (old.read("shared/rules.py"), old.read("shared/added.py")) == (b"old", None)
    assert at(project).read("shared/rules.py") == b"new"

    (project / "shared/.git").unlink()
    assert gaps(project, at(project)) == {"shared:old-files": ("shared/rules.py",)}


def test_ignored_files_count_only_if_the_app_uses_them_and_they_are_newer(tmp_path):
    files = {"prompts/boss.txt": "old", "notes/plan.md": "old", ".gitignore": "prompts/\nnotes/"}
    commit(write(tmp_path, {**files, "app.py": f"open(f'prompts/{{name}}.txt')\n{APP}"}))
    assert gaps(tmp_path, at(tmp_path)) == {}
    later(tmp_path, {"prompts/boss.txt": "new", "notes/plan.md": "new"})
    assert gaps(tmp_path, at(tmp_path)) == {"prompts:old-files": ("prompts/boss.txt",)}


def test_a_project_that_git_ignores_is_in_no_revision(tmp_path):
    commit(write(tmp_path, {".gitignore": "bots/", "bots/app.py": APP}))
    with pytest.raises(UserError, match="no revision holds the old app"):
        at(tmp_path / "bots")


def test_a_file_that_git_was_told_not_to_watch_is_still_taken_from_the_revision(tmp_path):
    git(
        commit(write(tmp_path, {"rules.py": "old"})),
        "update-index",
        "--assume-unchanged",
        "rules.py",
    )
    assert at(write(tmp_path, {"rules.py": "new"})).read("rules.py") == b"old"


def test_links_lead_where_they_led_and_to_what_was_there(tmp_path):
    files = {"shop/v1/a.py": "1", "shop/v2/a.py": "2", "common/b.py": "old", "c.txt": "old"}
    shop = write(tmp_path, {**files, "shop/requirements.txt": ""}) / "shop"
    for name, target in {"current": "v1", "common": "../common", "c.txt": "../c.txt"}.items():
        (shop / name).symlink_to(target)
    commit(tmp_path)
    (shop / "current").unlink()
    (shop / "current").symlink_to("v2")
    write(tmp_path, {"common/b.py": "new", "c.txt": "new"})

    copy = copy_app(find_app(shop), at(shop), tmp_path / "scratch").folder

    names = ["c.txt", "common/b.py", "current/a.py"]
    assert [(copy / name).read_text() for name in names] == ["old", "old", "1"]
    assert differing_paths(at(shop), Version(shop)) == names


def test_an_old_folder_that_links_to_todays_code_does_not_vouch_for_it(tmp_path):
    shop = write(tmp_path, {"shop/app.py": f"import rules\n{APP}", "rules.py": ""}) / "shop"
    (shop / "rules.py").symlink_to("../rules.py")
    old = Version(shutil.copytree(shop, tmp_path / "old", symlinks=True))
    assert gaps(shop, old) == {"rules.py:old-files": ("rules.py",)}


def test_a_copied_repository_still_has_its_committed_data(tmp_path):
    original = commit(write(tmp_path / "original", {"app.py": APP, "limits.json": "100"}))
    project = shutil.copytree(original, tmp_path / "copy")
    apply(project)
    assert bare(write(project, {"limits.json": "9"})).pairs[0].old.read("limits.json") == b"100"


@pytest.mark.parametrize("link", ["pth", "finder", "workspace"])
def test_a_sibling_package_that_changed_gets_a_copy_on_each_side(tmp_path, link):
    files = {"libs/common/__init__.py": "old", "libs/unused/__init__.py": "old"}
    shop = tmp_path / "repo/shop"
    write(shop, {"app.py": "import os, common", "requirements.txt": ""})
    repo = commit(write(tmp_path / "repo", files))
    packages = "env/lib/python3.12/site-packages"
    if link == "pth":
        write(tmp_path, {f"{packages}/libs.pth": f"import sys\n{repo}/libs\n"})
    elif link == "finder":
        mapping = {"common": f"{repo}/libs/common"}
        write(tmp_path, {f"{packages}/__editable___c_finder.py": f"MAPPING = {mapping}"})
    else:
        (repo / "node_modules").mkdir()
        (repo / "node_modules/common").symlink_to("../libs/common")
    outside = imported_packages(Version(shop), linked_packages(shop, tmp_path / "env/bin/python"))
    assert outside == {".outside/common": "../libs/common"}
    assert not with_packages(at(shop), Version(shop), outside)[0].outside

    write(repo, dict.fromkeys(files, "new"))
    for version, text in zip(
        with_packages(at(shop), Version(shop), outside), ("old", "new"), strict=True
    ):
        copy = copy_app(find_app(shop), version, tmp_path / text)
        copy.borrow_packages(shop)
        place = "../node_modules" if link == "workspace" else ".outside"
        assert (copy.folder / place / "common/__init__.py").read_text() == text


@pytest.mark.parametrize("flags", [[], ["--target", "graph"], ["--keep", "on"]], ids=str)
def test_edits_are_what_differs_beyond_any_form_that_apply_writes(tmp_path, flags):
    commit(write(tmp_path, {**WITH_RULES, "other.py": APP}))
    apply(tmp_path / "app.py", *flags)
    shutil.rmtree(tmp_path / ".migrate")

    def edits():
        return SourceAnalysis(find_app(tmp_path), at(tmp_path), Version(tmp_path)).edits()

    assert edits() == []
    written = (tmp_path / "app.py").read_bytes()
    edit(tmp_path / "app.py", "Be brief.", "Be rude.")
    write(tmp_path, {"rules.py": "LIMIT = 9\n", ".env": "KEY=1"})
    assert {one.path: one.expected for one in edits()} == {
        "app.py": written,
        "rules.py": b"LIMIT = 100\n",
    }
