"""The emitted TypeScript helpers: their types, and their behaviour beside the real library."""

import re
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[3]


def node(*arguments):
    assert (ROOT / "node_modules").is_dir(), "run `npm ci` first"
    return subprocess.run(["node", *arguments], cwd=ROOT, capture_output=True, text=True)


def test_helpers_pass_strict_type_checking():
    result = node("node_modules/typescript/bin/tsc")
    assert result.returncode == 0, result.stdout


def test_helpers_behave_as_the_library_does():
    result = node("--import", "tsx", "--test-reporter=tap", str(HERE / "all.ts"))
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"^# pass [1-9]", result.stdout, re.MULTILINE), result.stdout
