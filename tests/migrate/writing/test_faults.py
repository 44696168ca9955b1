"""A fault at each step of an apply or an undo leaves the tree old, new, or restored by undo."""

import errno
import itertools
import os
import resource
import shutil
import signal
import sys

import pytest

from codemods.model.workspace import FileChange
from migrate.errors import UserError
from migrate.writing.journal import Journal
from migrate.writing.transaction import Transaction, undo

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

CHANGES = [
    FileChange("app.py", b"old app\n", b"new app\n"),
    FileChange("pkg/helpers/subagents.py", None, b"helpers\n" * 1000),
    FileChange("pkg/team.py", b"old team\r\n", b"new team\r\n"),
]
OLD = {change.path: change.before for change in CHANGES if change.before}
NEW = {change.path: change.after for change in CHANGES}
WRITING_EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.fsync"}
FINISHED, REPORTED, NOT_REACHED, CRASHED = range(4)


def kill(is_first):
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt(is_first):
    if is_first:
        raise KeyboardInterrupt


def disk_full_once(is_first):
    if is_first:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def read_only_from_now(is_first):
    raise OSError(errno.EROFS, os.strerror(errno.EROFS))


FAULTS = [kill, interrupt, disk_full_once, read_only_from_now]


def in_child(action):
    """The exit status of a process that runs `action`, which returns it."""
    child = os.fork()
    if not child:
        status = CRASHED
        try:
            status = action()
        except (UserError, KeyboardInterrupt):
            status = REPORTED
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def with_fault(action, fault, step):
    """Run `action` with the fault just before its `step`th call that changes the disk."""

    def faulty():
        steps = itertools.count()

        def hook(event, arguments):
            opens_to_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (opens_to_write or event in WRITING_EVENTS) and (number := next(steps)) >= step:
                fault(number == step)

        os.fsync = lambda descriptor: sys.audit("os.fsync")
        sys.addaudithook(hook)
        action()
        return FINISHED if next(steps) > step else NOT_REACHED

    return in_child(faulty)


@pytest.fixture
def reset(sandbox, monkeypatch):
    import filelock  # noqa: F401 (once here, not once in each child)

    monkeypatch.setattr(os, "fsync", lambda descriptor: None)

    def to_old():
        for folder in ("pkg", ".migrate"):
            shutil.rmtree(folder, ignore_errors=True)
        sandbox.write(OLD)

    return to_old


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_each_step_of_apply(sandbox, reset, fault):
    journal = Journal(sandbox.root)
    mixed_trees = 0
    for step in itertools.count():
        reset()
        status = with_fault(lambda: Transaction(sandbox.root).commit(CHANGES), fault, step)
        if status == NOT_REACHED:
            break
        assert status != CRASHED, step
        files = sandbox.files()
        assert all(files[path] in (OLD[path], NEW[path]) for path in OLD), step
        if status == FINISHED:
            assert files == NEW, step
        elif fault in (interrupt, disk_full_once):
            assert files in (OLD, NEW), step
        if files not in (OLD, NEW):
            mixed_trees += 1
            with pytest.raises(UserError, match="migrate undo"):
                Transaction(sandbox.root)
        if journal.history():
            undo(journal)
        assert sandbox.files() == OLD, step
        assert not os.path.exists("pkg/helpers"), step
        Transaction(sandbox.root).commit(CHANGES)
        assert sandbox.files() == NEW, step
    assert step > 20
    assert bool(mixed_trees) == (fault in (kill, read_only_from_now))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_each_step_of_undo(sandbox, reset, fault):
    journal = Journal(sandbox.root)
    for step in itertools.count():
        reset()
        Transaction(sandbox.root).commit(CHANGES)
        status = with_fault(lambda: undo(journal), fault, step)
        if status == NOT_REACHED:
            break
        assert status != CRASHED, step
        if sandbox.files() not in (OLD, NEW):
            assert journal.is_unfinished(), step
        if journal.history():
            undo(journal)
        assert sandbox.files() == OLD, step
    assert step > 10


@pytest.mark.parametrize("room", [100, 4000], ids=["in the journal", "in a source file"])
def test_the_disk_fills_halfway_through_a_file(sandbox, reset, room):
    def apply_with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        Transaction(sandbox.root).commit(CHANGES)
        return FINISHED

    reset()
    assert in_child(apply_with_little_room) == REPORTED
    assert sandbox.files() == OLD
    assert os.listdir(".migrate/journal") == []
