"""The emitted TypeScript helpers: their types, lint, and behaviour beside the real library."""

import re
import subprocess
from pathlib import Path

from codemods.typescript.editing.style import Style
from codemods.typescript.emit.definitions import TEMPLATES, definitions
from codemods.typescript.emit.modules import helper_module
from codemods.typescript.emit.placement import Placement

HERE = Path(__file__).parent
ROOT = HERE.parents[3]
PRETTIER = Style(newline="\n", indent="  ", quote='"', semicolon=";", width=80, padding=" ")
ESLINT = """\
import js from "@eslint/js";
import ts from "typescript-eslint";

const commonjs = { require: "readonly", module: "readonly" };
export default ts.config(
  { ignores: ["eslint.config.mjs"] },
  js.configs.recommended,
  { files: ["*.ts"], extends: ts.configs.recommended },
  { files: ["*.cjs"], languageOptions: { globals: commonjs } },
);
"""


def node(*arguments, cwd=ROOT):
    assert (ROOT / "node_modules").is_dir(), "run `npm ci` first"
    result = subprocess.run(["node", *arguments], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_every_template_is_written_from():
    on_disk = (ROOT / "codemods/templates/typescript").glob("*.ts")
    assert sorted(TEMPLATES) == sorted(path.stem for path in on_disk)


def test_helpers_pass_strict_type_checking():
    node("node_modules/typescript/bin/tsc")


def test_written_modules_pass_eslint_and_prettier(tmp_path):
    """Between them, these hold each function exported and not, typed and not."""
    known = definitions(False)
    values = {found.name for found in known.values() if not found.is_type}
    functions = {name for name in values if not name.isupper()}
    outermost = functions - {need for found in known.values() for need in found.needs}
    selections = {"all": functions, "outermost": outermost, "plain": {"subagentTool"}}
    paths = []
    for stem, wanted in selections.items():
        for ending in (".ts", ".mjs", ".cjs"):
            place = Placement(stem + ending, "", is_module=ending != ".cjs")
            (tmp_path / place.path).write_bytes(helper_module(place, wanted, PRETTIER, None))
            paths.append(place.path)
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    (tmp_path / "eslint.config.mjs").write_text(ESLINT, "utf-8")
    node("node_modules/prettier/bin/prettier.cjs", "--check", *paths, cwd=tmp_path)
    node("node_modules/eslint/bin/eslint.js", "--max-warnings=0", *paths, cwd=tmp_path)


def test_helpers_behave_as_the_library_does():
    output = node("--import", "tsx", "--test-reporter=tap", str(HERE / "all.ts"))
    assert re.search(r"^# pass [1-9]", output, re.MULTILINE), output
