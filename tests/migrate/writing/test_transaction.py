import json
import os
from pathlib import Path

import pytest

from codemods.model.workspace import FileChange
from migrate.errors import UserError
from migrate.writing import disk
from migrate.writing.journal import applies_in
from migrate.writing.state import exclusive
from migrate.writing.transaction import Transaction

OLD = {"a.py": b"old a", "pkg/b.py": b"old b"}
CHANGES = [
    FileChange("a.py", b"old a", b"new a"),
    FileChange("pkg/b.py", b"old b", b"new b"),
    FileChange("pkg/c.py", None, b"new c"),
]
RECORD = Path(".migrate/journal/0001.json")


@pytest.fixture
def transaction(sandbox):
    sandbox.write(OLD)
    return Transaction(sandbox.root)


def test_modes_survive_apply_and_undo(sandbox, transaction):
    os.chmod("a.py", 0o750)
    transaction.commit(CHANGES)
    assert os.stat("a.py").st_mode & 0o777 == 0o750
    assert sandbox.migrate("undo").status == 0
    assert os.stat("a.py").st_mode & 0o777 == 0o750
    assert sandbox.files() == OLD


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_root_keeps_the_owner(transaction):
    os.chown("a.py", 1234, 5678)
    transaction.commit(CHANGES)
    assert (os.stat("a.py").st_uid, os.stat("a.py").st_gid) == (1234, 5678)


def test_an_empty_plan_leaves_no_state(transaction):
    transaction.commit([])
    assert not os.path.exists(".migrate")


def test_the_state_folder_ignores_itself(sandbox, transaction):
    sandbox.git("init")
    transaction.commit(CHANGES)
    assert b".migrate" not in sandbox.git("status", "--porcelain", "-uall")


def test_a_read_only_file_stops_everything(sandbox, transaction):
    os.chmod("pkg/b.py", 0o444)
    with pytest.raises(UserError, match=r"pkg/b\.py is read-only"):
        transaction.commit(CHANGES)
    assert sandbox.files() == OLD


@pytest.mark.parametrize("path", ["pkg/b.py", "pkg/c.py"])
def test_a_file_written_since_it_was_read_is_kept(sandbox, transaction, path):
    sandbox.write({path: "theirs"})
    with pytest.raises(UserError, match=f"{path} changed after it was read"):
        transaction.commit(CHANGES)
    assert sandbox.files() == {**OLD, path: b"theirs"}


def test_a_file_saved_in_the_middle_of_an_apply_is_kept(sandbox, transaction, monkeypatch):
    def publish_while_an_editor_saves(path, publish=disk.publish):
        publish(path)
        if path.name == "a.py":
            sandbox.write({"pkg/b.py": "theirs"})

    monkeypatch.setattr(disk, "publish", publish_while_an_editor_saves)
    with pytest.raises(UserError, match="changed after it was read"):
        transaction.commit(CHANGES)
    assert sandbox.files() == {**OLD, "pkg/b.py": b"theirs"}


def test_a_second_run_does_not_write_while_the_first_does(sandbox, transaction):
    with exclusive(sandbox.root), pytest.raises(UserError, match="another run is writing"):
        transaction.commit(CHANGES)
    assert sandbox.files() == OLD


def test_a_plan_made_before_another_run_wrote_is_refused(sandbox, transaction):
    Transaction(sandbox.root).commit(CHANGES[:1])
    with pytest.raises(UserError, match="another run changed"):
        transaction.commit(CHANGES[1:])
    assert sandbox.files() == {**OLD, "a.py": b"new a"}


def test_undo_goes_back_one_apply_at_a_time(sandbox, transaction):
    transaction.commit(CHANGES[:1])
    Transaction(sandbox.root).commit(CHANGES[1:])
    document = sandbox.migrate("undo", "pkg", "--format", "json").document
    assert (document["restored"], document["removed"]) == (["pkg/b.py"], ["pkg/c.py"])
    assert sandbox.files() == {**OLD, "a.py": b"new a"}
    assert sandbox.migrate("undo").status == 0
    assert sandbox.files() == OLD
    nothing = sandbox.migrate("undo")
    assert nothing.status == 2
    assert "nothing to undo" in nothing.err


@pytest.mark.parametrize("path", ["a.py", "pkg/c.py"])
def test_undo_refuses_to_discard_an_edit(sandbox, transaction, path):
    transaction.commit(CHANGES)
    sandbox.write({path: "later"})
    edited = sandbox.files()
    refused = sandbox.migrate("undo")
    assert refused.status == 1
    assert path in refused.err
    assert sandbox.files() == edited


def test_undo_accepts_a_file_that_was_already_put_back(sandbox, transaction):
    transaction.commit(CHANGES)
    sandbox.write({"a.py": OLD["a.py"]})
    assert sandbox.migrate("undo").status == 0
    assert sandbox.files() == OLD


def test_the_state_before_an_apply_is_relative_to_the_folder(sandbox, transaction):
    assert applies_in(Path()) == []
    transaction.commit(CHANGES)
    os.mkdir("other")
    (apply,) = applies_in(Path("pkg"))
    assert apply.before.changes(Path("pkg").resolve()).files == {"b.py": b"old b", "c.py": None}
    assert applies_in(Path("other")) == []


def test_a_removed_file_comes_back(sandbox, transaction):
    transaction.commit([FileChange("a.py", OLD["a.py"], b"", is_removed=True)])
    assert "a.py" not in sandbox.files()
    assert sandbox.migrate("undo").status == 0
    assert sandbox.files() == OLD


def test_a_rewritten_file_keeps_its_extended_attributes_and_looks_new(sandbox, transaction):
    try:
        os.setxattr("a.py", "user.owner", b"billing")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    os.utime("a.py", (0, 0))
    transaction.commit(CHANGES)
    assert os.getxattr("a.py", "user.owner") == b"billing" and os.path.getmtime("a.py") > 0
    assert sandbox.migrate("undo").status == 0
    assert os.getxattr("a.py", "user.owner") == b"billing"


@pytest.mark.parametrize(
    ("changed", "named", "status"),
    [
        (["shop/a.py"], "desk", 2),
        (["shop/a.py", "desk/a.py"], "desk", 2),
        (["requirements.txt"], "desk", 2),
        (["desk/a.py", "requirements.txt"], "desk/src", 0),
        (["shop/a.py"], "docs", 0),
        (["shop/a.py"], ".", 0),
    ],
)
def test_undo_in_one_member_leaves_an_apply_in_another(sandbox, changed, named, status):
    names = ["shop/pyproject.toml", "desk/package.json", "desk/src/b.py", "docs/a.md", *changed]
    sandbox.write(dict.fromkeys(names, b""))
    Transaction(os.getcwd()).commit([FileChange(path, b"", b"new") for path in changed])
    result = sandbox.migrate("undo", named)
    assert (result.status, "migrate undo /" in result.err) == (status, status == 2)
    assert sandbox.files()[changed[0]] == (b"new" if status else b"")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda record: record.update(version=2), "version 2"),
        (lambda record: record.pop("files"), "damaged"),
        (lambda record: record["files"][0].update(before_base64="AAAA"), "checksum"),
        (lambda record: record["files"][0].update(path="../a.py"), "outside the project"),
    ],
)
def test_a_journal_that_cannot_be_trusted_restores_nothing(sandbox, transaction, damage, message):
    transaction.commit(CHANGES)
    applied = sandbox.files()
    record = json.loads(RECORD.read_text())
    damage(record)
    RECORD.write_text(json.dumps(record))
    result = sandbox.migrate("undo")
    assert result.status == 2
    assert message in result.err
    assert sandbox.files() == applied
