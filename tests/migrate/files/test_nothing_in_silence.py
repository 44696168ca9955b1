"""A file that may matter and is not read is named, and keeps the library if it may need it."""

import os

import pytest

from migrate.files.tree import MAX_SOURCE_BYTES
from tests.migrate.sandbox import APP

READER = "from app import app\n\napp.invoke({})\n"
SCRIPT = """import { createSupervisor } from "@langchain/langgraph-supervisor";
import { a, llm } from "./team.js";

export const app = createSupervisor({ agents: [a], llm }).compile();
"""


@pytest.fixture
def project(sandbox):
    sandbox.write({"app.py": APP, "requirements.txt": "langgraph-supervisor\n"})
    return sandbox


def applied(project):
    """The messages about files by path, and whether the library is still required."""
    findings = project.migrate("apply", "--format=json").document["findings"]
    about_files = ("SM101", "SM501", "SM502", "SM503")
    named = [(f["path"], f["message"]) for f in findings if f["code"] in about_files]
    assert len(named) == len(dict(named))
    return dict(named), b"langgraph-supervisor" in project.files()["requirements.txt"]


@pytest.mark.parametrize(
    ("name", "tail", "cause"),
    [
        ("view.py", b"# caf\xe9\n", "encoding"),
        ("view.py", b"def (:\n", "syntax"),
        ("view.py", b"#" * MAX_SOURCE_BYTES, "larger"),
        (os.fsdecode(b"caf\xe9.py"), b"", "name is not UTF-8"),
    ],
    ids=["encoding", "syntax", "size", "name"],
)
@pytest.mark.parametrize("text", [READER, APP], ids=["reader", "user of the library"])
def test_an_unreadable_file(project, name, tail, cause, text):
    project.write({name: text.encode() + tail})
    named, is_required = applied(project)
    assert cause in named[name]
    assert is_required == (text is APP)


@pytest.mark.parametrize(
    ("link", "target", "text", "needed"),
    [
        ("v.py", "../out/v.py", READER, False),
        ("v.py", "../out/v.py", APP, True),
        ("v", "../out", APP, True),
    ],
    ids=["reader", "user of the library", "folder"],
)
def test_a_link_out_of_the_project(project, link, target, text, needed):
    project.write({"../out/v.py": text})
    os.symlink(target, link)
    named, is_required = applied(project)
    assert [path.rstrip("/") for path in named] == [link]
    assert is_required == needed


def test_a_folder_outside_a_sparse_checkout_is_named_once(project):
    project.write({"jobs/a.py": APP, "jobs/more/b.py": APP, "art/logo.svg": ""})
    project.git("init")
    project.git("add", ".")
    project.git("-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit", "-m", "a")
    project.git("sparse-checkout", "set", "elsewhere")
    named, is_required = applied(project)
    assert list(named) == ["jobs/"] and "sparse checkout" in named["jobs/"]
    assert is_required


def test_a_new_file_that_git_ignores(project):
    project.write({".gitignore": "*\n!app.py\n!requirements.txt\n"})
    project.git("init")
    assert "Git ignores" in applied(project)[0]["subagents.py"]


@pytest.mark.parametrize(
    ("files", "name", "text"),
    [
        ({"app.py": APP}, "new.py", "from subagents import subagent_tool\n"),
        ({"app.ts": SCRIPT}, "new.ts", 'import { subagentTool } from "./subagents.js";\n'),
    ],
    ids=["python", "typescript"],
)
def test_undo_names_who_imports_a_module_that_it_removes(sandbox, files, name, text):
    sandbox.write(files)
    sandbox.migrate("apply")
    sandbox.write({name: text, "notes.py": "# about subagents\n"})
    result = sandbox.migrate("undo")
    assert result.status == 0
    assert f"{name} imports subagents." in result.out and "notes.py" not in result.out
