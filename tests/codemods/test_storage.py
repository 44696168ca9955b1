"""scripts/check_storage.py proves the facts behind these on a real PostgreSQL."""

import pytest

from tests.codemods.python.upgrade import apps as python
from tests.codemods.typescript import apps as typescript

SAVER = "langgraph-checkpoint-postgres"
# It needs a langgraph-checkpoint that the early savers refuse.
SERVER = "langgraph-api\n"
IMPORTS = "from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver\n"
MADE = "saver = AsyncPostgresSaver(pool)\n"
SCRIPT = "const saver = PostgresSaver.fromConnString(url);\n"


def python_steps(pin, code, **more):
    files = {"main.py": python.APP, "requirements.txt": f"{python.HELD}{SAVER}{pin}\n{SERVER}"}
    return python.migrate({**files, "db.py": IMPORTS + code, **more}).found("SM313")


def script_steps(spec, code, **more):
    manifest = typescript.manifest({**typescript.BEFORE_1, f"@langchain/{SAVER}": spec})
    app = f"{typescript.HEAD}{typescript.TEAM};\n"
    plan, _ = typescript.migrate({"app.ts": app, "package.json": manifest, "db.ts": code, **more})
    return [finding for finding in plan.findings if finding.code.id == "SM313"]


@pytest.mark.parametrize(
    ("pin", "code", "column"),
    [
        ("==2.0.11", MADE, "task_path"),
        ("<2.0.10", MADE, "task_path"),
        ("==2.0.12", MADE, None),
        ("", MADE, None),
        ("==2.0.16", MADE + "store = PostgresStore(pool)\n", "ttl_minutes"),
        ("==2.0.17", MADE + "store = PostgresStore(pool)\n", None),
    ],
)
def test_a_python_raise_past_a_change_of_tables_is_named(pin, code, column):
    found = python_steps(pin, code)
    assert [column in finding.message for finding in found] == [True] * bool(column)


def test_a_saver_that_need_not_move_keeps_its_pin_and_its_tables():
    files = {"main.py": python.APP, "db.py": IMPORTS + MADE}
    result = python.migrate({**files, "requirements.txt": f"{python.HELD}{SAVER}==2.0.11\n"})
    listed = [python.LANGCHAIN, "langgraph>=1.1.5", f"{SAVER}==2.0.11"]
    assert (result["requirements.txt"].split(), result.found("SM313")) == (listed, [])


def test_the_old_release_may_be_in_a_lock_file():
    lock = f'[[package]]\nname = "{SAVER}"\nversion = "2.0.9"\n'
    assert python_steps(">=2", MADE, **{"uv.lock": lock})


@pytest.mark.parametrize(
    ("code", "is_set_up"),
    [
        (MADE + "saver.setup()\n", True),
        ("with PostgresSaver.from_conn_string(url) as saver:\n    saver.setup()\n", True),
        ("if url:\n    self.saver = PostgresSaver(pool)\n    self.saver.setup()\n", True),
        (MADE + "# saver.setup()\n", False),
        (MADE + "django.setup()\n", False),
        (MADE + "if first_run:\n    saver.setup()\n", False),
        (MADE + "def once():\n    saver.setup()\n", False),
    ],
)
def test_a_python_app_that_sets_up_its_saver_needs_no_step(code, is_set_up):
    assert bool(python_steps("==2.0.9", code)) is not is_set_up


def test_a_script_apart_from_the_app_does_not_set_up_the_apps_saver():
    assert python_steps("==2.0.9", MADE, **{"init_db.py": f"{IMPORTS}{MADE}saver.setup()\n"})


@pytest.mark.parametrize(
    ("spec", "code", "is_named"),
    [
        ("^0.0.5", SCRIPT, True),
        ("0.0.5", SCRIPT, False),
        ("~0.1.2", SCRIPT, False),
        ("^0.0.5", SCRIPT + "await saver.setup();\n", False),
        ("^0.0.5", "this.saver = new PostgresSaver(pool);\nawait this.saver.setup();\n", False),
        ("^0.0.5", SCRIPT + "if (first) await saver.setup();\n", True),
        ("^0.0.5", SCRIPT + "await server.setup();\n", True),
    ],
)
def test_a_javascript_raise_past_a_change_of_tables_is_named(spec, code, is_named):
    assert bool(script_steps(spec, code)) is is_named
