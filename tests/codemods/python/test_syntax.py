"""Files as people save them: only the bytes of an edit change."""

import json

import pytest

from tests.support import migrated

APP = (
    "from langgraph_supervisor import create_supervisor\n"
    "import team\n"
    "{}\n"
    "def build():\n"
    "    return create_supervisor([team.a], model=team.llm, prompt='Café').compile()\n"
)
NEWER = {
    "type parameters": "def first[T, *Ts](items: list[T]) -> T: ...\nclass Box[T = int]: ...",
    "type parameters over lines": "def first[\n    T,\n](item: T): ...\n"
    "class Box[\n    T\n](Base): ...",
    "type alias": "type Pair[T] = tuple[T, T]\ntype Name = str",
    "nested quotes": 'line = f"{row["é"]} {f"{x!r:>{width}}"}" "tail"',
    "template string": 'query = t"select {name}"',
    "except without brackets": "try:\n    pass\nexcept KeyError, OSError:\n    pass",
    "except star": "try:\n    pass\nexcept* OSError:\n    pass",
    "unpacked subscript": "def f(*args: *Ts) -> tuple[*Ts]: ...",
    "what LibCST alters": "(x): int = 1\ntry:\n    pass\nexcept OSError :\n    pass\n\fy = '\\d'",
}


@pytest.mark.parametrize("code", NEWER.values(), ids=NEWER)
def test_syntax_of_any_version_is_read_and_kept(code):
    plan, files = migrated({"app.py": APP.format(code), "team.py": ""})
    assert [site.target for site in plan.sites] == ["tools"]
    assert f"\n{code}\ndef build():\n    return create_agent(" in files["app.py"]


def test_a_supervisor_with_a_new_f_string_keeps_it_as_its_system_prompt():
    source = APP.format("").replace("'Café'", 'f"Lead {names["é"]}"')
    _, files = migrated({"app.py": source, "team.py": ""})
    assert 'system_prompt=f"Lead {names["é"]}",' in files["app.py"]


@pytest.mark.parametrize("path", ["app.py", "scripts/app.py"], ids=["module", "inline"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: text.replace("    ", "  ").encode(),
        lambda text: text.replace("# first", "# coding: latin-1").encode("latin-1"),
    ],
    ids=["crlf", "cr", "bom", "tabs", "two spaces", "latin-1"],
)
def test_new_code_is_saved_as_the_old_was(save, path):
    text = "# first\n" + APP.format("")
    plain = migrated({path: text, "team.py": ""})[1][path]
    assert migrated({path: save(text), "team.py": ""})[1][path] == save(plain)


def notebook(*cells, split=True, **dump):
    made = [
        {
            "cell_type": "code",
            "id": str(n),
            "outputs": [],
            "source": s.splitlines(True) if split else s,
        }
        for n, s in enumerate(cells)
    ]
    return json.dumps({"cells": made, "nbformat": 4}, **dump)


CELLS = [
    "%load_ext autoreload\n!echo it's \\\n  here\nfiles = !ls\nlen?\npip install rich",
    "%%bash\nif [ -d x ]; then echo; fi",
    "from langgraph_supervisor import create_supervisor",
    "for n in range(2):\n    %time print(n)\nHELP = '''\n%keep é\n'''",
    "%time app = create_supervisor([a], model=llm).compile()\nawait app.ainvoke({})",
]


@pytest.mark.parametrize(
    "form",
    [
        {"indent": 1, "ensure_ascii": False},
        {"indent": 2},
        {"indent": "\t", "split": False},
        {"separators": (",", ":")},
    ],
    ids=str,
)
def test_a_notebook_keeps_its_magics_and_its_json_layout(form):
    plan, files = migrated({"demo.ipynb": notebook(*CELLS, **form)})
    cells = ["".join(cell["source"]) for cell in json.loads(files["demo.ipynb"])["cells"]]
    assert files["demo.ipynb"] == notebook(*cells, **form)
    assert [cells[n] for n in (1, 3)] == [CELLS[n] for n in (1, 3)]
    assert "from subagents import" in cells[2]
    assert cells[4].startswith("%time app = create_agent(")
    assert not plan.blockers
    assert not migrated(files)[0].changes


def test_a_site_in_a_notebook_is_placed_by_the_line_of_the_file():
    text = notebook(*CELLS, indent=1)
    (site,) = migrated({"demo.ipynb": text})[0].sites
    assert "app = create_supervisor(" in text.splitlines()[site.location.line - 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (notebook(CELLS[2])[:-3], "not JSON"),
        (json.dumps({"worksheets": [CELLS[2]]}), "format 4"),
        (notebook(f"{CELLS[2]}\napp = "), "invalid syntax"),
        (notebook(f"%%writefile app.py\n{CELLS[2]}"), "%%writefile"),
    ],
)
def test_a_notebook_that_cannot_be_read_is_a_blocker(text, cause):
    plan, _ = migrated({"demo.ipynb": text})
    assert [cause in finding.message for finding in plan.blockers] == [True]
    assert not plan.changes
