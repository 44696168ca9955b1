import pytest

from codemods.model.options import RULES
from migrate.errors import UserError
from migrate.planning import chosen_options
from migrate.project import find_project
from migrate.settings import load_settings

BARE = 'version = 1\ntarget = "graph"\nskip = ["manifests"]\n[check]\nentry = "é:app"\n'
NESTED = "[tool.migrate]\n" + BARE.replace("[check]", "[tool.migrate.check]")


@pytest.mark.parametrize(
    "files",
    [
        {"migrate.toml": BARE},
        {"migrate.toml": NESTED},
        {"pyproject.toml": NESTED},
        {"migrate.toml": BARE.replace("\n", "\r\n")},
        {"migrate.toml": BARE.replace('["manifests"]', '"manifests"')},
        {"migrate.toml": BARE.encode("utf-8-sig")},
        {"pyproject.toml": NESTED.encode("utf-16")},
        {"migrate.toml": BARE, "pyproject.toml": 'name = "migrate" broken'},
    ],
)
def test_every_spelling_gives_the_same_settings(sandbox, files):
    sandbox.write(files)
    project = find_project([])
    options = chosen_options(project)
    assert (options.target, options.rules) == ("graph", set(RULES) - {"manifests"})
    assert project.settings.check == {"entry": "é:app"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2\nnovel = 1", "`version` is 2.*Upgrade"),
        ("version = true", "whole number"),
        ('taget = "graph"', "unknown setting `taget`. Did you mean `target`"),
        ("novel = 1\nversion = 2", "Upgrade"),
        ("stub = []", "`stub` belongs in the table `check`"),
        ('target = "agents"', "one of: auto, tools, graph"),
        ("skip = [1]", "`skip` must be a string"),
        ("check = 3", "must be a table"),
        ("\ntarget = graph", "not valid TOML.*line 2"),
        ("\n# é".encode("latin-1"), "line 2 is not UTF-8"),
        ("a = " + "[" * 5000, "nested"),
        ("#" * 2**21, "1 MiB"),
    ],
    ids=range(12),
)
def test_a_mistake_names_the_file_and_the_cause(sandbox, text, cause):
    sandbox.write({"migrate.toml": text})
    with pytest.raises(UserError, match=rf"migrate\.toml: .*{cause}"):
        load_settings(".")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"[tool.migrate]\ntarget =", "not valid TOML"), (b"[tool.migrate]\n# \xe9", "not UTF-8")],
)
def test_a_pyproject_is_rejected_only_when_it_holds_settings(sandbox, data, cause):
    sandbox.write({"pyproject.toml": data})
    with pytest.raises(UserError, match=cause):
        load_settings(".")
    sandbox.write({"pyproject.toml": data.replace(b"tool.migrate", b"tool.migrations")})
    assert load_settings(".").source is None


def test_settings_in_both_files_are_refused(sandbox):
    sandbox.write({"migrate.toml": BARE, "pyproject.toml": NESTED})
    with pytest.raises(UserError, match="Keep one"):
        load_settings(".")
