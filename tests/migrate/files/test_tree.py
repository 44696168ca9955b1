import errno
import os
import random

import pytest

from codemods.model.tree import MemoryTree, UnreadableFile
from migrate.files import search
from migrate.files.skipped import skipped_users, unsearched_folders
from migrate.files.tree import MAX_SOURCE_BYTES
from tests.migrate.sandbox import APP


@pytest.fixture(params=["with git", "without git"])
def maybe_git(request, sandbox):
    if request.param == "with git":
        sandbox.git("init")


def test_ignored_files_are_skipped_with_a_word(sandbox, maybe_git):
    ignored = ["built/app.py", "built/keep.py", "pkg/local.py", "pkg/x.gen.py", "top.py"]
    kept = ["local.py", "pkg/top.py", "pkg/wanted.gen.py"]
    sandbox.write(dict.fromkeys(ignored + kept, APP))
    sandbox.write(
        {
            ".gitignore": "\ufeffbuilt/\r\n!built/keep.py\n*.gen.py\n/top.py\n!\nodd\\\n[z-a]\n",
            "pkg/.gitignore": "local.py\n!wanted.gen.py\n",
            "built/unrelated.py": "import langgraph",
        }
    )
    tree = sandbox.tree()
    assert tree.containing([b"supervisor"], (".py",)) == kept
    assert sorted(dict(skipped_users(tree))) == ignored
    assert tree.exists("built/app.py")


def test_a_tracked_file_is_own_though_a_pattern_ignores_it(sandbox):
    sandbox.write({".gitignore": "lib/\n", "lib/tracked.py": APP, "lib/other.py": APP})
    sandbox.git("init")
    sandbox.git("add", "--force", "lib/tracked.py")
    assert sandbox.tree().paths() == [".gitignore", "lib/tracked.py"]


def test_a_named_file_is_own_unless_it_is_excluded(sandbox, maybe_git):
    sandbox.write({".gitignore": "*.py\n", "migrate.toml": 'exclude = ["vendor/"]'})
    sandbox.write({"mine.py": APP, "vendor/theirs.py": APP})
    tree = sandbox.tree("mine.py", "vendor/theirs.py")
    assert tree.containing([b"langgraph"], (".py",)) == ["mine.py"]
    assert "exclude" in dict(skipped_users(tree))["vendor/theirs.py"]


def test_a_repository_inside_another_is_skipped_with_a_word(sandbox):
    sandbox.write({"clone/app.py": APP})
    sandbox.git("init")
    sandbox.git("init", "clone")
    assert list(dict(skipped_users(sandbox.tree()))) == ["clone/app.py"]
    assert sandbox.tree("clone").paths() == ["app.py"]


def test_environments_are_not_searched_but_a_script_in_one_is_named(sandbox, maybe_git):
    foreign = ["my env/lib/x.py", "conda/lib/x.py", "web/node_modules/x/x.js", "site-packages/x.py"]
    sandbox.write(dict.fromkeys([*foreign, "my env/mine.py", "env/app.py"], APP))
    sandbox.write({"my env/pyvenv.cfg": "", "conda/conda-meta/history": ""})
    tree = sandbox.tree()
    assert tree.paths() == ["env/app.py"]
    assert dict(skipped_users(tree)) == {"my env/mine.py": "it is in a virtual environment"}
    assert list(unsearched_folders(tree)) == [
        "conda",
        "my env",
        "site-packages",
        "web/node_modules",
    ]


def test_a_project_that_is_its_own_environment_keeps_its_folders(sandbox):
    sandbox.write({"pyvenv.cfg": "", "scripts/app.py": APP, "lib/py/site-packages/x.py": APP})
    assert sandbox.tree().paths() == ["pyvenv.cfg", "scripts/app.py"]


def test_links_are_not_followed(sandbox, maybe_git):
    sandbox.write({"app.py": APP, "../outside/x.py": APP})
    links = {"out.py": "../outside/x.py", "far": "../outside", "in.py": "app.py"}
    for name, target in {**links, "loop": ".", "self.py": "self.py", "gone.py": "no"}.items():
        os.symlink(target, name)
    os.mkfifo("pipe.py")
    tree = sandbox.tree()
    assert tree.paths() == ["app.py"]
    assert dict(skipped_users(tree)) == {"out.py": "it is a link out of the project"}
    assert unsearched_folders(tree) == {"far": "link out of the project"}
    assert tree.read("in.py") == APP.encode()
    for path in ("out.py", "far/x.py", "../outside/x.py", "pipe.py", "self.py"):
        with pytest.raises(UnreadableFile):
            tree.read(path)


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_utf16_is_searched_as_text(sandbox, codec):
    sandbox.write({"requirements.txt": "\ufefflanggraph-supervisor\r\n".encode(codec)})
    assert sandbox.tree().containing([b"langgraph-supervisor"], (".txt",)) == ["requirements.txt"]


def test_a_file_past_the_limit_is_found_but_not_read(sandbox):
    sandbox.write({"huge.py": b"#" * (MAX_SOURCE_BYTES - 4) + b"langgraph_supervisor"})
    tree = sandbox.tree()
    assert tree.containing([b"langgraph_supervisor"], (".py",)) == ["huge.py"]
    with pytest.raises(UnreadableFile, match="limit of 2 MiB"):
        tree.read("huge.py")


def test_a_file_that_cannot_be_opened_is_a_blocker(sandbox, monkeypatch):
    def refuse(*arguments):
        raise PermissionError(errno.EACCES, "Permission denied")

    sandbox.write({"secret.py": "", "ignored.py": "", ".gitignore": "ignored.py"})
    monkeypatch.setattr(search.Search, "_read_for", refuse)
    result = sandbox.migrate("scan")
    assert result.status == 1
    assert "secret.py:1:1: SM101 blocker" in result.out
    assert "Permission denied" in result.out
    assert "ignored.py" not in result.out


@pytest.mark.parametrize(("chunk", "room"), [(7, 10**6), (1000, 2000), (1000, 10**6)])
def test_any_run_of_searches_agrees_with_a_plain_one(sandbox, monkeypatch, chunk, room):
    monkeypatch.setattr(search, "CHUNK_BYTES", chunk)
    monkeypatch.setattr(search, "MAX_KEPT_BYTES", room)
    chance = random.Random(0)

    def word(shortest, longest):
        return bytes(chance.choices(b"abc", k=chance.randint(shortest, longest)))

    files = {f"{n}{chance.choice(['.py', '.ts'])}": word(0, 200) for n in range(60)}
    sandbox.write(files)
    on_disk, in_memory = sandbox.tree(), MemoryTree(files)
    for _ in range(60):
        needles = [word(1, 7) for _ in range(chance.randint(0, 3))]
        endings = chance.choice([(".py",), (".ts",), ("",)])
        assert on_disk.containing(needles, endings) == in_memory.containing(needles, endings)
    assert {path: on_disk.read(path) for path in files} == files
    assert sum(map(len, on_disk.search.kept.values())) <= room
