"""`--install` takes each package from where the project says, with the real uv."""

import hashlib
import json

import pytest

from migrate.errors import UserError
from tests.migrate.check.install.wheels import LOGIN, TEAM, Indexes, packages, wheel

LIST = "langchain\nlanggraph-supervisor\nledger\n"
PROJECT = f'[project]\nname = "shop"\nversion = "1"\ndependencies = {json.dumps(LIST.split())}\n'
POETRY = '[tool.poetry.dependencies]\nlangchain = "*"\nlanggraph-supervisor = "*"\n'
OURS = '[[tool.poetry.source]]\nname = "ours"\nurl = "PRIVATE"\npriority = "%s"\n'
UV_OURS = '[[tool.uv.index]]\nname = "ours"\nurl = "PRIVATE"\nexplicit = true\n'
UV_SOURCE = f'[tool.uv.sources]\nledger = {{ index = "ours" }}\n{UV_OURS}'
PIPFILE = (
    '[[source]]\nname = "pypi"\nurl = "PUBLIC"\n[[source]]\nname = "ours"\nurl = "PRIVATE"\n'
    '[packages]\nlangchain = "*"\nlanggraph-supervisor = "*"\n'
)
FILE = "PRIVATE/ledger/ledger-1.0-py3-none-any.whl"


def notebook(command):
    cells = [{"cell_type": "code", "source": source} for source in (command, TEAM)]
    return {"team.py": "", "team.ipynb": json.dumps({"cells": cells, "nbformat": 4})}


PRIVATE = {
    "extra index": {"requirements.txt": f"--extra-index-url PRIVATE\n{LIST}"},
    "public extra index": {"requirements.txt": f"-i PRIVATE\n--extra-index-url=PUBLIC\n{LIST}"},
    "index in an include": {"requirements.txt": f"-r a.txt\n{LIST}", "a.txt": "-f PRIVATE/ledger/"},
    "list that does not resolve": {"requirements.txt": f"--extra-index-url PRIVATE\n{LIST}gone"},
    "URL in a list that does not resolve": {
        "requirements.txt": LIST.replace("ledger", f"ledger @ {FILE}\ngone")
    },
    "login in a variable": {"requirements.txt": f"--extra-index-url ${{LOCKED_INDEX}}\n{LIST}"},
    "pip.conf": {"requirements.txt": LIST, "pip.conf": "[install]\nextra_index_url =\n  PRIVATE"},
    "Dockerfile option": {
        "requirements.txt": LIST,
        "Dockerfile": "RUN pip install --extra-index-url PRIVATE \\\n  -r requirements.txt",
    },
    "Dockerfile variable": {
        "requirements.txt": LIST,
        "Dockerfile": 'ENV PIP_EXTRA_INDEX_URL="PRIVATE"',
    },
    "notebook": notebook("%pip install langgraph-supervisor ledger --extra-index-url PRIVATE"),
    "conda file": {
        "environment.yml": "dependencies:\n- pip:\n  - --extra-index-url PRIVATE\n"
        "  - langgraph-supervisor\n  - ledger"
    },
    "uv source": {"pyproject.toml": PROJECT + UV_SOURCE},
    "uv source, unresolved": {"pyproject.toml": PROJECT.replace('["', '["gone", "') + UV_SOURCE},
    "uv index": {"pyproject.toml": PROJECT + UV_OURS.replace("true", "false")},
    "uv.toml above": {"requirements.txt": LIST, "../uv.toml": '[[index]]\nurl = "PRIVATE"'},
    "index that only uv.lock names": {
        "pyproject.toml": PROJECT,
        "uv.lock": 'version = 1\nrequires-python = ">=3.10"\n[[package]]\nname = "ledger"\n'
        f'version = "1.0"\nsource = {{ registry = "PRIVATE" }}\nwheels = [{{ url = "{FILE}" }}]',
    },
    "Poetry source": {"pyproject.toml": POETRY + 'ledger.source = "ours"\n' + OURS % "explicit"},
    "Poetry login": {
        "pyproject.toml": POETRY
        + 'ledger.source = "ours"\n'
        + OURS.replace("PRIVATE", "LOCKED") % "explicit"
    },
    "Poetry supplement": {"pyproject.toml": POETRY + 'ledger = "^1"\n' + OURS % "supplemental"},
    "Poetry URL": {"pyproject.toml": POETRY + f'ledger.url = "{FILE}"'},
    "Poetry 2": {
        "pyproject.toml": PROJECT
        + '[tool.poetry.dependencies]\nledger.source = "ours"\n'
        + OURS % "explicit"
    },
    "Poetry group, needed by another": {
        "pyproject.toml": POETRY
        + 'billing.source = "ours"\n[tool.poetry.group.dev.dependencies]\nledger.source = "ours"\n'
        + OURS % "explicit"
    },
    "PDM": {"pyproject.toml": PROJECT + '[[tool.pdm.source]]\nname = "ours"\nurl = "PRIVATE"'},
    "Pipenv index": {"Pipfile": PIPFILE + 'ledger = { version = "*", index = "ours" }'},
    "Pipenv file": {"Pipfile": PIPFILE + f'ledger.file = "{FILE}"'},
    "setting": {
        "requirements.txt": "langgraph-supervisor",
        "migrate.toml": f'[check]\npackages = ["ledger @ {FILE}"]',
    },
}
REFUSED = {
    "the variable NO_SUCH": {"requirements.txt": f"-i https://${{NO_SUCH}}@localhost/\n{LIST}"},
    "../ledger, which is not": {"requirements.txt": f"-e ../ledger\n{LIST}"},
    "ledger from lib": {"pyproject.toml": POETRY + 'ledger.path = "lib"'},
    "no such source": {"pyproject.toml": POETRY + 'ledger.source = "ours"'},
    "Pipfile cannot be read": {"Pipfile": PIPFILE + "ledger = "},
    "which is no requirement": {
        "requirements.txt": LIST,
        "migrate.toml": '[check]\npackages = ["--index-url x"]',
    },
}


@pytest.fixture
def indexes(monkeypatch):
    with Indexes() as served:
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{served.url}/public")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("LOCKED_INDEX", f"{served.url}/locked".replace("//", f"//{LOGIN}@"))
        for part, value in zip(("USERNAME", "PASSWORD"), LOGIN.split(":"), strict=True):
            monkeypatch.setenv(f"POETRY_HTTP_BASIC_OURS_{part}", value)
        yield served
        served.shutdown()


@pytest.fixture
def install_from(install, indexes):
    def run(files):
        filled = {"team.py": f"import ledger\n{TEAM}"}
        for path, text in files.items():
            for name in ("PRIVATE", "PUBLIC"):
                text = text.replace(name, f"{indexes.url}/{name.lower()}")
            filled[path] = text.replace('"LOCKED"', f'"{indexes.url}/locked"')
        return install(filled)

    return run


@pytest.mark.parametrize("files", PRIVATE.values(), ids=PRIVATE)
def test_a_private_package_is_never_taken_from_the_public_index(install_from, indexes, files):
    old, new, _ = install_from(files)
    assert packages(old)["ledger"] == packages(new)["ledger"] == "1.0"
    assert ("public", "ledger") not in indexes.downloaded
    for path in files.keys() & {"pyproject.toml"}:
        assert "supervisor-migrate" not in (new.folder / path).read_text()


@pytest.mark.parametrize(("cause", "files"), REFUSED.items(), ids=list(REFUSED))
def test_a_source_that_cannot_be_used_stops_before_any_download(
    install_from, indexes, cause, files
):
    with pytest.raises(UserError, match=cause):
        install_from(files)
    assert not indexes.downloaded


def test_with_no_index_nothing_comes_from_the_public_one(install_from, indexes):
    old, _, _ = install_from({"requirements.txt": f"--no-index\n-f PRIVATE/ledger/\n{LIST}"})
    assert set(packages(old)) == {"ledger"} and indexes.downloaded == {("private", "ledger")}


def test_an_unknown_import_is_named_with_its_setting_and_not_guessed(install_from, indexes):
    files = {
        "team.py": f"import ledger, pandas\n{TEAM}",
        "requirements.txt": "langgraph-supervisor",
    }
    old, _, result = install_from(files)
    assert "pandas" in packages(old) and ("public", "ledger") not in indexes.downloaded
    assert "imports ledger," in result.notes[-1] and "`packages`" in result.notes[-1]


def test_a_folder_of_private_files_goes_first_and_a_cache_hides_no_release(
    install_from, tmp_path, monkeypatch
):
    for folder, release in (("shop/vendor", "ledger-1.0"), ("wheels", "langchain-0.1")):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / f"{release}-py3-none-any.whl").write_bytes(wheel(release))
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    old, _, _ = install_from({"requirements.txt": f"-f vendor\n{LIST}"})
    assert packages(old).items() >= {"ledger": "1.0", "langchain": "1.0"}.items()


def test_poetrys_markers_hold(install_from):
    lines = 'pandas = { version = "^1 || ^3", platform = "plan9" }\nledger = "1.0"\n'
    assert "pandas" not in packages(install_from({"pyproject.toml": POETRY + lines})[0])


@pytest.mark.parametrize("kind", ["requirements.txt", "poetry.lock", "Pipfile.lock"])
def test_recorded_hashes_are_verified(install_from, kind):
    def project(origin):
        digest = f"sha256:{hashlib.sha256(wheel('ledger-1.0', (), origin)).hexdigest()}"
        locked = {"default": {"ledger": {"version": "==1.0", "hashes": [digest]}}}
        return {
            "requirements.txt": {kind: f"langgraph-supervisor\nledger==1.0 \\\n  --hash={digest}"},
            "poetry.lock": {
                "pyproject.toml": POETRY + 'ledger = "*"',
                kind: f'[[package]]\nname="ledger"\nversion="1.0"\nfiles=[{{hash="{digest}"}}]',
            },
            "Pipfile.lock": {
                "Pipfile": PIPFILE.replace("PRIVATE", "PUBLIC") + 'ledger = "*"',
                kind: json.dumps(locked),
            },
        }[kind]

    assert packages(install_from(project("public"))[0])["ledger"] == "1.0"
    with pytest.raises(UserError, match=r"hashes for ledger 1\.0|Hash mismatch"):
        install_from(project("private"))
