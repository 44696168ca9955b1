import pytest

from migrate.check import scratch
from migrate.check.scratch import Copy
from migrate.check.versions import Version
from tests.migrate.check.samples import snapshot, write


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "project", {"app.py": "code"})


def copied(project, replaced=None):
    return Copy(Version(project, replaced or {}), project.parent / "scratch/copy")


def test_secrets_environments_and_history_stay_behind(project):
    secrets = [".env", "api/.env.local", "prod.env", ".envrc", ".streamlit/secrets.toml"]
    others = [".git/config", "env/pyvenv.cfg", "env/lib/x.py", ".migrate/journal", ".next/a.js"]
    kept = [".env.example", "config/env.py", "data/shop.db"]
    write(project, dict.fromkeys(secrets + others + kept, "text"))
    found = set(snapshot(copied(project, {"old/.env": b"KEY=1"}).folder))
    assert found - {"env/pyvenv.cfg"} == {"app.py", *kept}


def test_replaced_files_are_written_added_and_removed(project):
    write(project, {"gone.py": ""})
    copy = copied(project, {"app.py": b"old", "gone.py": None, "pkg/back.py": b"back"})
    assert snapshot(copy.folder) == {"app.py": b"old", "pkg/back.py": b"back"}


def test_no_write_in_the_copy_reaches_the_users_files(project, tmp_path):
    write(tmp_path, {"outside.db": "rows", "shared/lib.py": "code", "keys/.env": "KEY=1"})
    links = {
        "absolute.py": project / "app.py",
        "relative.py": "app.py",
        "outside.db": tmp_path / "outside.db",
        "shared": tmp_path / "shared",
    }
    for name, target in {**links, "config": tmp_path / "keys/.env", "broken": "../no"}.items():
        (project / name).symlink_to(target)
    before = snapshot(project), snapshot(tmp_path / "shared")
    copy = copied(project)
    names = {"app.py", "absolute.py", "relative.py", "outside.db", "shared/lib.py"}
    assert set(snapshot(copy.folder)) == names
    write(copy.folder, dict.fromkeys(names, "overwritten"))
    assert (snapshot(project), snapshot(tmp_path / "shared")) == before


def test_data_past_the_limits_is_left_out_and_source_never_is(project, monkeypatch):
    monkeypatch.setattr(scratch, "MAX_DATA_FILE_BYTES", 3)
    monkeypatch.setattr(scratch, "MAX_DATA_FILES", 2)
    write(project, {"z.yaml": "1", "big.bin": "1234", "a/1": "1", "a/2": "1", "a/m.py": "12345"})
    copy = copied(project)
    assert set(snapshot(copy.folder)) == {"app.py", "z.yaml", "a/1", "a/m.py"}
    assert copy.left_out == ["big.bin", "a/2"]


def test_node_packages_are_borrowed_and_a_workspaces_own_lead_into_the_copy(project, tmp_path):
    installed = ["project/node_modules/zod/a.js", "project/api/node_modules/x/a.js"]
    write(tmp_path, dict.fromkeys([*installed, "node_modules/up/a.js"], "installed"))
    write(project, {"packages/agents/a.js": "old", "api/index.js": ""})
    (project / "node_modules/@shop").mkdir()
    (project / "node_modules/@shop/agents").symlink_to("../../packages/agents")
    copy = copied(project, {"packages/agents/a.js": b"new"})
    copy.borrow_packages(project)
    assert (copy.folder / "node_modules/@shop/agents/a.js").read_text() == "new"
    for path in ("node_modules/zod/a.js", "api/node_modules/x/a.js", "../node_modules/up/a.js"):
        assert (copy.folder / path).read_text() == "installed"


def test_a_script_can_still_be_run(tmp_path):
    app = write(tmp_path / "app", {"test.sh": "", "edited.sh": "", "app.py": ""})
    for name in ("test.sh", "edited.sh"):
        (app / name).chmod(0o555)
    copy = Copy(Version(app, {"edited.sh": b"exit 1"}), tmp_path / "copy").folder
    assert {p.name for p in copy.iterdir() if p.stat().st_mode & 0o100} == {"test.sh", "edited.sh"}
