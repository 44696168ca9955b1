"""The tool as users get it: built, installed outside the checkout, and run there."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("migrate", "codemods", "equivalence")
# The dependencies and the build backend are borrowed from this environment.
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the files that a build needs, as they are now."""
    folder = tmp_path_factory.mktemp("source")
    for package in PACKAGES:
        ignore = shutil.ignore_patterns("__pycache__", ".ruff_cache")
        shutil.copytree(CHECKOUT / package, folder / package, ignore=ignore)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    git = ("git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Source"]):
        run(*git, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, source, cwd=folder)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_every_file_of_the_packages(source, wheel):
    files = (path for package in PACKAGES for path in (source / package).rglob("*"))
    wanted = {path.relative_to(source).as_posix() for path in files if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted
    assert {".ts", ".mjs"} <= {Path(name).suffix for name in wanted}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_migrates_and_checks_the_example(source, wheel, tmp_path, origin):
    home, app = tmp_path / "environment", tmp_path / "app"
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = home / "bin/python"
    requirement = wheel if origin == "wheel" else f"git+{source.as_uri()}"
    run(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", requirement, cwd=tmp_path)
    shutil.copytree(CHECKOUT / "fixtures/research-team/before", app)

    imported = run(python, "-c", "import codemods; print(codemods.__file__)", cwd=app)
    assert imported.startswith(str(packages))
    assert "modified app.py" in run(home / "bin/migrate", "apply", cwd=app)
    assert "equivalent" in run(home / "bin/supervisor-migrate", "check", cwd=app).lower()
