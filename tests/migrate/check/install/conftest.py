import os

import pytest

from equivalence import CheckResult
from migrate.check.install import cache
from migrate.check.install.installer import Installer
from migrate.check.request import Request
from migrate.check.versions import Version
from tests.migrate.check.samples import write


@pytest.fixture(autouse=True)
def own_caches(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")


@pytest.fixture
def install(tmp_path_factory, tmp_path):
    """Both sides of an app, the new one with some files replaced, and what is said of them."""

    def run(files, replaced=None):
        request = Request(write(tmp_path / "shop", files), install=True)
        app = request.app()
        installer = Installer(app, request, tmp_path_factory.mktemp("scratch").resolve())
        edits = {path: text.encode() for path, text in (replaced or {}).items()}
        old = installer.side("old", Version(app.root))
        new = installer.side("new", Version(app.root, edits))
        return old, new, installer.completed(CheckResult())

    return run
