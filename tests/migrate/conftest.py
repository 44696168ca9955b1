import pytest

from tests.migrate.sandbox import Sandbox


@pytest.fixture
def sandbox(tmp_path, monkeypatch, capsysbinary):
    """An empty project as the current folder, in a home folder with no git settings."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(root.parent))
    for name in ("NO_COLOR", "MIGRATE_DEBUG", "XDG_CONFIG_HOME", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)
    return Sandbox(root, capsysbinary)
