"""The way down, from the command line."""

import json
import subprocess

APP = """\
from langchain.agents import create_agent
from langgraph_supervisor import create_supervisor
from shop import ask, model

math = create_agent(model, [], name="math")
app = create_supervisor([math], model=model).compile()
"""
READER = 'print([m.content for m in app.invoke(ask)["messages"] if m.name == "math"])\n'
ANSWER = 'print(app.invoke(ask)["messages"][-1].content)\n'


def test_scan_names_the_line_that_holds_keep_and_passes(sandbox):
    sandbox.write({"app.py": (APP + READER).encode()})
    sandbox.migrate("apply")
    line = len(sandbox.files()["app.py"].splitlines())
    scan = sandbox.migrate("scan")
    assert scan.status == 0 and f"app.py:{line}" in scan.out and "--simplify" in scan.out
    assert "::error" not in sandbox.migrate("scan", "--format", "github").out
    (site,) = sandbox.migrate("scan", "--format", "json").document["sites"]
    assert (site["current_form"], site["form"], site["keep"]) == ("keep", "keep", True)


def test_scan_warns_of_a_lost_keep_where_no_file_names_langgraph(sandbox):
    sandbox.write({"app.py": (APP + READER).encode()})
    sandbox.migrate("apply", "--keep", "off")
    scan = sandbox.migrate("scan")
    assert scan.status == 0 and "SM132" in scan.out


def test_line_ends_and_notebooks_survive_a_step_down(sandbox):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": APP + ANSWER}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4})
    script = (APP + ANSWER).replace("\n", "\r\n")
    sandbox.write({"a/app.py": script.encode(), "b/demo.ipynb": notebook.encode()})
    sandbox.migrate("apply", "--keep", "on")
    sites = sandbox.migrate("apply", "--simplify", "--format", "json").document["sites"]
    assert [site["form"] for site in sites] == ["private", "private"]
    files = sandbox.files()
    assert b"\n" not in files["a/app.py"].replace(b"\r\n", b"")
    source = "".join(json.loads(files["b/demo.ipynb"])["cells"][0]["source"])
    assert b"keep" not in files["a/app.py"] and "returns=last_message)" in source
    assert not sandbox.migrate("scan", "--format", "json").document["sites"]


def test_a_deleted_module_is_in_the_patch_and_comes_back_on_undo(sandbox):
    sandbox.git("init")
    sandbox.write({"app.py": (APP + ANSWER).encode()})
    sandbox.migrate("apply", "--target", "graph")
    before, flags = sandbox.files(), ("--simplify", "--context", "task")
    patch = sandbox.migrate("diff", *flags).out
    assert "deleted file mode" in patch
    subprocess.run(["git", "apply", "--check"], input=patch, text=True, check=True)
    sandbox.migrate("apply", *flags)
    assert "subagents.py" not in sandbox.files()
    sandbox.migrate("undo")
    assert sandbox.files() == before
