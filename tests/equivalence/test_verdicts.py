"""A check that compared nothing never passes."""

from equivalence import Verdict
from migrate.cli import main
from tests.equivalence.kit import (
    IMPORTS,
    SUPERVISOR,
    TEAM,
    Variant,
    compare,
    differences,
    in_folders,
    only,
    write,
)
from tests.support import migrated

OLD = {"team.py": TEAM, "app.py": f"{IMPORTS}app = {SUPERVISOR}\n"}


def app(source):
    return {"team.py": TEAM, "app.py": IMPORTS + source}


def test_a_folder_without_a_supervisor_exits_2(tmp_path, capsys):
    old, new = (write(tmp_path / name, {"app.py": "print()"}).folder for name in ("old", "new"))
    assert main(["check", str(new), "--against", str(old)]) == 2
    assert "No supervisor was found" in capsys.readouterr().out


def test_each_gap_is_named_and_leaves_the_app_unchecked(tmp_path):
    apps = {
        "no_workers": app("app = create_supervisor([], model=model).compile()"),
        "always_fails": app(
            "app = create_supervisor([orders], model=model, prompt=lambda state: 1 / 0).compile()"
        ),
        "never_hands_off": app(
            "from langchain_core.messages import AIMessage\n"
            "veto = lambda state: {'messages': [AIMessage('No.', id=state['messages'][-1].id)]}\n"
            "app = create_supervisor([orders], model=model, post_model_hook=veto).compile()"
        ),
        "never_built": app(f"if False:\n    app = {SUPERVISOR}"),
        "sound": OLD,
    }
    with only("orders alone"):
        result = compare(tmp_path, in_folders(apps), in_folders(apps))
    assert result.verdict is Verdict.UNCHECKED
    reasons = {one.label.partition("/")[0]: one.reason for one in result.supervisors}
    assert "no workers" in reasons["no_workers"]
    assert "The old app fails with ZeroDivisionError" in reasons["always_fails"]
    assert reasons["never_hands_off"].startswith("No scenario reached orders.")
    assert [one.label for one in result.supervisors if one.verdict is Verdict.EQUIVALENT] == [
        "sound/app.py"
    ]
    assert not any(one.migrated for one in result.supervisors if one.workers)
    (failure,) = result.failures
    assert failure.where == "never_built/app.py:4" and "did not build" in failure.why


def test_a_new_side_that_does_not_load_or_has_no_supervisor_is_different(tmp_path):
    new = migrated(OLD)[1]
    apps = {
        "broken": {**new, "subagents.py": "import no_such_package"},
        "emptied": {**new, "app.py": "app = None"},
        "faithful": new,
        # The faithful graph is still built, but callers import another.
        "replaced": {**new, "app.py": f"{new['app.py']}good, app = app, orders"},
    }
    with only("orders alone"):
        result = compare(tmp_path, in_folders(dict.fromkeys(apps, OLD)), in_folders(apps))
    verdicts = [one.verdict.value for one in result.supervisors]
    assert verdicts == ["different", "different", "equivalent", "different"]
    (failure,) = result.failures
    assert (failure.side, failure.where) == ("new", "broken/subagents.py:1")
    assert failure.verdict is Verdict.DIFFERENT and not failure.settings


def test_an_error_that_follows_from_one_on_both_sides_is_no_difference(tmp_path):
    needs = "import no_such_package\nmodel = no_such_package.model\n"
    old = {**OLD, "app.py": OLD["app.py"].replace("app =", f"del model\n{needs}app =")}
    apps = {"needy": (old, migrated(old, target="graph")[1]), "sound": (OLD, migrated(OLD)[1])}
    sides = (in_folders({name: pair[side] for name, pair in apps.items()}) for side in (0, 1))
    with only("orders alone"):
        result = compare(tmp_path, *sides)
    assert result.verdict is Verdict.UNCHECKED
    assert [failure.side for failure in result.failures] == ["old"]


def test_a_factory_that_ignores_its_optional_checkpointer_is_different(tmp_path):
    old = app(
        f"def build(checkpointer=None):\n    return {SUPERVISOR[:-1]}checkpointer=checkpointer)"
    )
    new = Variant("checkpointer=checkpointer", "checkpointer=None").of(migrated(old)[1])
    with only("direct answer"):
        (supervisor,) = compare(tmp_path, old, new).supervisors
    assert differences(supervisor) == ["graph:changed:checkpointer"]


def test_a_crash_of_the_new_side_is_a_difference(tmp_path):
    crash = Variant("returns=last_message", "returns=lambda _: __import__('os')._exit(0)")
    new = crash.of(migrated(OLD)[1])
    with only("direct answer", "orders alone", "chain"):
        (supervisor,) = compare(tmp_path, OLD, new).supervisors
    verdicts = [run.verdict.value for run in supervisor.scenarios]
    assert verdicts == [*["equivalent"] * 2, "different", *["unchecked"] * 3]
    assert supervisor.verdict is Verdict.DIFFERENT


def test_scripted_models_that_fail_their_self_test_stop_the_check(tmp_path, capsys):
    """Stands for a release of LangChain that no longer calls the private methods."""
    release = """
        from langchain_core.language_models import BaseChatModel
        BaseChatModel.invoke = lambda self, messages: self._generate(messages)
    """
    packages = write(tmp_path / "packages", {"sitecustomize.py": release}).folder
    settings = f"[check]\nenv = {{ PYTHONPATH = '{packages}' }}"
    project = write(tmp_path / "project", {**OLD, "migrate.toml": settings}).folder
    assert main(["check", str(project)]) == 2
    assert "the self-test failed" in capsys.readouterr().err
