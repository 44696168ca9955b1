import os

import pytest

from codemods.model.workspace import FileChange
from migrate.errors import UserError
from migrate.writing.validation import validated


@pytest.mark.parametrize(
    "change",
    [
        FileChange("app.py", b"x = 1\n", b"x = (\n"),
        FileChange("new.py", None, b"def\n"),
        FileChange("package.json", b"{}", b"{,}"),
        FileChange("pyproject.toml", b"a = 1", b"a = "),
    ],
    ids=lambda change: change.path,
)
def test_a_change_that_breaks_a_file_is_refused(sandbox, change):
    with pytest.raises(UserError, match=f"{change.path} would not be valid"):
        validated(str(sandbox.root), [change])


def test_syntax_that_this_interpreter_never_could_read_is_let_through(sandbox):
    change = FileChange("app.py", b"x = $future\n", b"y = $future\n")
    assert validated(str(sandbox.root), [change]) == [change]


def test_a_link_is_changed_through_its_real_file(sandbox):
    os.symlink("base.txt", "requirements.txt")
    changes = [FileChange(name, b"a", b"b") for name in ("base.txt", "requirements.txt")]
    assert validated(str(sandbox.root), changes) == changes[:1]
    with pytest.raises(UserError, match="two names"):
        validated(str(sandbox.root), [changes[0], FileChange("requirements.txt", b"a", b"c")])


def test_nothing_is_written_through_a_link_out_of_the_project(sandbox):
    os.symlink("..", "up")
    with pytest.raises(UserError, match="leads out of the project"):
        validated(str(sandbox.root), [FileChange("up/new.py", None, b"")])
