"""Apps of many shapes load unaided, or with the settings that the advice names."""

import json
import sys
from dataclasses import replace

import pytest

from equivalence import CheckError, Settings, Verdict, record
from migrate.check.trees import side_at
from tests.equivalence.kit import IMPORTS, SUPERVISOR, TEAM, in_folders, load, only, write

APP = f"{IMPORTS}app = {SUPERVISOR}\n"


def app(text, **others):
    """`SUPERVISOR` in the text stands for a call of the library."""
    lines = [line.removeprefix(" " * 8) for line in text.splitlines()]
    source = IMPORTS + "\n".join(lines).replace("SUPERVISOR", SUPERVISOR)
    return {"team.py": TEAM, "app.py": source, **{f"{k}.py": v for k, v in others.items()}}


def test_a_file_that_never_imported_and_that_nothing_uses_blocks_nothing(tmp_path):
    broken = "from team import gone\n" + APP.replace("[orders]", "[gone]")
    files = {"team.py": TEAM, "app.py": APP, "draft.py": broken, "used.py": broken}
    files["notes.py"] = "from langgraph_supervisor import create_supervisor\nimport absent"
    result = load(tmp_path, {**files, "server.py": "import used"})
    assert [failure.where for failure in result.failures] == ["used.py:1"]
    assert any(gap.names == ("draft.py:1",) and not gap.blocks for gap in result.not_checked)


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def checked(result):
    return sorted(one.label for one in result.supervisors if one.verdict is Verdict.EQUIVALENT)


UNAIDED = {
    "script": app("""
        if __name__ == "__main__":
            graph = SUPERVISOR
            while True:
                graph.invoke({"messages": [input("> ")]})
    """),
    "runs_at_once": app("""
        answer = SUPERVISOR.invoke({"messages": ["Hello"]})
        print(answer["messages"])
    """),
    "never_compiled": app("builder = create_supervisor([orders], model=model)"),
    "factory": app("""
        def build():
            return SUPERVISOR
    """),
    "factory_with_arguments": app("""
        def build(llm, agents, checkpointer, prompt: str):
            builder = create_supervisor([orders, *agents[:0]], model=llm, prompt=prompt)
            return builder.compile(checkpointer)
    """),
    "called_from_elsewhere": app(
        """
        def build(desk):
            return create_supervisor([desk.worker], model=model).compile()
        """,
        main="import app, types\napp.build(types.SimpleNamespace(worker=app.orders))",
    ),
    "async_factory": app("""
        async def build():
            return SUPERVISOR
    """),
    "async_context_manager": app("""
        from contextlib import asynccontextmanager

        @asynccontextmanager
        async def opened():
            yield SUPERVISOR
    """),
    "method": app("""
        class Desk:
            def __init__(self):
                self.workers = [orders]

            def build(self):
                return create_supervisor(self.workers, model=model).compile()
    """),
    "served": {
        **app("def build(config):\n    return SUPERVISOR"),
        "langgraph.json": '{"graphs": {"desk": "./app.py:build"}}',
    },
    "keys": app("""
        import getpass, os

        assert os.environ["SHOP_ID"] and os.getenv("SHOP_API_KEY") and getpass.getpass()
        assert "." in os.environ["SEARCH_HOST"]
        assert "AZURE_OPENAI_API_KEY" not in dict(os.environ)
        assert os.getenv("DEBUG") is None and os.getenv("TOKEN_LIFETIME", "30") == "30"
        graph = SUPERVISOR
    """),
    "system_library": app("""
        import ctypes.util

        assert ctypes.util.find_library("c")
        graph = SUPERVISOR
    """),
    "database": app("""
        from langgraph.checkpoint.postgres import PostgresSaver

        with PostgresSaver.from_conn_string("postgresql://127.0.0.1:9/shop") as saver:
            saver.setup()
            graph = create_supervisor([orders], model=model).compile(saver)
    """),
    "folder_named_like_the_framework": {
        **app("import langgraph.checkpoint.sqlite\ngraph = SUPERVISOR"),
        "langgraph/checkpoint/__init__.py": "",
    },
}
LAYOUTS = {
    "src_layout": {
        "src/shop/__init__.py": "",
        "src/shop/team.py": TEAM,
        "src/shop/app.py": APP.replace("from team", "from shop.team"),
    },
    "module_named_like_its_folder": {
        "desk/team.py": TEAM,
        "desk/desk.py": APP.replace("from team", "from .team"),
    },
    "module_that_hides_a_package": {
        "utils/team.py": TEAM,
        "desk/utils.py": "",
        "desk/app.py": APP.replace("from team", "from utils.team"),
    },
    "subpackage_named_like_an_installed_one": {
        "shop/__init__.py": "",
        "shop/wsgiref/__init__.py": "raise ImportError",
        "shop/team.py": TEAM,
        "shop/app.py": "import wsgiref\n" + APP.replace("from team", "from shop.team"),
    },
    "sibling_project": {
        "libs/pyproject.toml": "",
        "libs/src/shared_agents/__init__.py": TEAM,
        "desk/pyproject.toml": "",
        "desk/app.py": APP.replace("from team", "from shared_agents"),
    },
    "notebook": {
        "team.py": TEAM,
        "app.ipynb": notebook("%pip install x\n!ls", IMPORTS, f"app = {SUPERVISOR}\ndisplay(app)"),
    },
}


def test_apps_load_unaided_side_by_side_in_one_repository(tmp_path):
    apps = {**UNAIDED, **LAYOUTS, "several": app("day = SUPERVISOR\nnight = SUPERVISOR")}
    result = load(tmp_path, in_folders(apps))
    assert (result.failures, result.stopped) == ((), ())
    assert [note.partition(". ")[0] for note in result.notes] == [
        "factory_with_arguments/app.py:build was called with stand-ins for "
        "llm, agents, checkpointer, prompt",
        "served/app.py:build was called with stand-ins for config",
    ]
    assert [label.partition("/")[0] for label in checked(result)] == sorted([*apps, "several"])


def test_variables_are_made_up_only_once_loading_has_failed_without_them(tmp_path):
    config = """
        import os
        from pydantic_settings import BaseSettings

        class Shop(BaseSettings, env_prefix="SHOP_"):
            port: int
            tier: int = 1

        REGION, CACHE = os.getenv("REGION"), os.getenv("USE_CACHE")
        OVERLAP = int(os.environ["OVERLAP"]) + int(os.environ["DB_PORT"])
        OWNER = os.getenv("SHOP_OWNER", "")
        if not OWNER:
            raise ValueError("Set SHOP_OWNER")
        shop = Shop()
    """
    source = """
        import config

        def build():
            assert config.patched and config.REGION.lower() and not config.CACHE
            return SUPERVISOR
    """
    files = {**app(source, config=config), ".env.example": "SHOP_TIER=\nDB_PORT=yours\n"}
    setup = "import builtins\nbuiltins.patched = True"
    files["config.py"] += "    patched = patched\n"
    result = load(tmp_path, files, setup=setup)
    assert checked(result) == ["app.py"] and not result.failures
    assert result.notes == (
        "To load the app, dummy values were given to SHOP_OWNER, SHOP_PORT, REGION.",
    )


def test_a_retry_imports_namespace_packages_afresh_and_a_broken_package_is_passed_by(tmp_path):
    files = {
        "src/__init__.py": "",
        "src/shop/__init__.py": "raise RuntimeError('no licence')",
        "src/shop/app.py": APP.replace("from team", "from shop.team"),
        "src/shop/team.py": TEAM,
        "desk/__init__.py": "",
        "desk/staff/team.py": f"import os\nos.getenv('REGION').lower()\n{TEAM}",
        "main.py": APP.replace("from team", "from desk.staff.team"),
    }
    result = load(tmp_path, files)
    assert checked(result) == ["main.py", "src/shop/app.py"] and not result.failures
    assert result.notes[-1].endswith("was passed over: RuntimeError: no licence")


def test_django_is_set_up_as_manage_py_would(tmp_path):
    django = {
        "django/__init__.py": "def setup():\n    from .apps import apps\n    apps.loading = True",
        "django/apps.py": "class apps:\n    loading = False",
        "manage.py": "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site.settings')",
    }
    source = """
        import os
        from django.apps import apps

        def build():
            assert apps.loading, "define DJANGO_SETTINGS_MODULE"
            assert os.environ["DJANGO_SETTINGS_MODULE"] == "site.settings"
            return SUPERVISOR
    """
    assert checked(load(tmp_path, {**app(source), **django})) == ["app.py"]


def test_what_needs_a_service_inside_a_function_is_passed_over_and_named(tmp_path):
    library = """
        class Library:
            def __init__(self):
                self.index, self.size = open("index.bin", "rb").read(), 0

            def prompt(self):
                try:
                    own = open("override.txt").read()
                except OSError:
                    own = "The app's own fallback."
                assert own == "The app's own fallback."
                return open("prompt.txt").read()
    """
    source = """
        from library import Library

        def build():
            return create_supervisor([orders], model=model, prompt=Library().prompt()).compile()
    """
    result = load(tmp_path, app(source, library=library))
    assert (checked(result), result.failures) == (["app.py"], ())
    (note,) = result.notes
    assert "passed over: FileNotFoundError" in note and "index.bin" in note


def test_a_wait_for_a_service_takes_no_time_and_missing_data_is_empty(tmp_path):
    source = """
        import asyncio, socket, time

        with open("rows.csv") as file:
            rows = file.readlines()
        names = [rows[at] for at in range(len(rows))]

        def load(path):
            raise ValueError(f"File path {path} is not a valid file or url")

        if not names:
            pages = load("guide.pdf")

        async def build():
            deadline = time.monotonic() + 3000
            while time.monotonic() < deadline:
                try:
                    socket.create_connection(("127.0.0.1", 9))
                except OSError:
                    time.sleep(500)
                    await asyncio.sleep(500)
            return SUPERVISOR
    """
    result = load(tmp_path, app(source))
    assert (checked(result), result.failures) == (["app.py"], ())


NEEDY = {
    "packages": app(
        "import crm_sdk\nimport billing\ngraph = SUPERVISOR if crm_sdk.Client() else None",
        billing="from ledger_sdk.api import Ledger\nclass Books(Ledger): ...",
    ),
    "function": app("""
        def house_rules() -> str:
            raise FileNotFoundError("rules.txt")

        graph = create_supervisor([orders], model=model, prompt=house_rules()).compile()
    """),
    "arguments": app("""
        def build(size):
            return create_supervisor([orders][:size], model=model).compile()
    """),
    "variable": app("""
        import os

        def build():
            assert os.environ["SHOP_TIER"] == "gold", "SHOP_TIER is unknown"
            return SUPERVISOR
    """),
}


LEDGER = """
import ledger_sdk.a
from google.cloud import storage

try:
    import faster_ledger
except ImportError:
    pass

def scan():
    import cv2
"""


def test_a_failure_says_where_why_and_which_settings_mend_it(tmp_path):
    apps = {
        **NEEDY,
        "packages": app("import desk\ndef build():\n    return desk.name and SUPERVISOR"),
        "provider": app("""
        from langchain.chat_models import init_chat_model

        graph = create_supervisor([orders], model=init_chat_model("cohere:command")).compile()
        """),
    }
    apps["packages"] |= {"desk.py": "import crm_sdk, billing", "billing.py": LEDGER}
    apps["private"] = app("from credentials import KEY\ngraph = KEY and SUPERVISOR")
    apps["working"] = app("graph = SUPERVISOR")
    result = load(tmp_path, in_folders(apps))
    assert result.verdict is Verdict.UNCHECKED and checked(result) == ["working/app.py"]
    stubs = 'stub = ["crm_sdk", "cv2", "google.cloud.storage", "ledger_sdk"]'
    assert {one.where: (one.why.partition(":")[0], *one.settings) for one in result.failures} == {
        "arguments/app.py:5": (
            "TypeError",
            'entry = ["arguments/app.py:build(SIZE)"]',
            'entry = ["working/app.py"]',
        ),
        "function/app.py:5": ("FileNotFoundError", 'stub = ["app:house_rules"]'),
        "packages/desk.py:1": ("ModuleNotFoundError", stubs),
        "private/app.py:3": ("ModuleNotFoundError", 'stub = ["credentials"]'),
        "provider/app.py:6": ("ImportError", stubs),
        "variable/app.py:7": ("AssertionError", 'env = { SHOP_TIER = "gold" }'),
    }
    advice = next(one.advice for one in result.failures if one.where.startswith("provider"))
    assert advice.startswith("Install langchain-cohere, crm-sdk, opencv-python-headless, google-cl")


def test_those_settings_mend_it(tmp_path):
    result = load(
        tmp_path,
        in_folders(NEEDY),
        entry=(
            "arguments/app.py:build(1)",
            "function/app.py",
            "packages/app.py",
            "variable.app:build",
        ),
        stub=("crm_sdk", "ledger_sdk", "app:house_rules"),
        env={"SHOP_TIER": "gold"},
    )
    assert (result.failures, result.notes) == ((), ())
    assert checked(result) == [f"{name}/app.py" for name in sorted(NEEDY)]


def test_mcp_servers_are_replaced_by_the_tools_that_the_settings_name(tmp_path):
    client = """
        class MultiServerMCPClient:
            def __init__(self, connections):
                self.connections = connections

            async def get_tools(self):
                raise ConnectionError
    """
    source = """
        from langchain_mcp_adapters.client import MultiServerMCPClient

        async def build():
            tools = await MultiServerMCPClient({"crm": {}, "mail": {}}).get_tools()
            assert [tool.name for tool in tools] == ["find", "update", "mail_tool"]
            worker = create_agent(model, tools, name="orders")
            return create_supervisor([worker], model=model).compile()
    """
    write(tmp_path / "site-packages", {"langchain_mcp_adapters/client.py": client})
    env = {"PYTHONPATH": str(tmp_path / "site-packages")}
    result = load(tmp_path, app(source), mcp={"crm": ("find", "update")}, env=env)
    runs = {run.mode: run.verdict for run in result.supervisors[0].scenarios}
    assert runs == {"sync": Verdict.SKIPPED, "async": Verdict.EQUIVALENT}


def test_an_editable_install_is_taken_from_the_copy_and_not_from_the_real_project(tmp_path):
    files = {"app.py": APP, "lib/team.py": TEAM}
    real = write(tmp_path / "real", {**files, "lib/team.py": "raise RuntimeError"}).folder
    copy = replace(write(tmp_path / "copy", files), origin=real)
    with only("orders alone"):
        _, result = record(copy, Settings(env={"PYTHONPATH": str(real / "lib")}))
    assert checked(result) == ["app.py"]


def test_an_interpreter_that_cannot_run_the_app_is_named(tmp_path):
    folder = write(tmp_path / "app", app("graph = SUPERVISOR")).folder
    bare = tmp_path / "python"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    bare.chmod(0o755)
    with pytest.raises(CheckError, match="cannot import lang"):
        record(replace(side_at(folder), python=bare))
    with pytest.raises(CheckError, match="no Python interpreter at"):
        record(replace(side_at(folder), python=tmp_path / "missing"))
