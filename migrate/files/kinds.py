"""Tells from a file's name whether it holds code, or secrets."""

import posixpath

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS

SOURCE_ENDINGS = (*PYTHON_ENDINGS, *SCRIPT_ENDINGS, ".so", ".pyd")
PROMPT_ENDINGS = (".txt", ".md", ".j2", ".jinja", ".jinja2", ".prompt", ".hbs", ".mustache")
SETTINGS_ENDINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".xml")
ENV_TEMPLATES = (".example", ".sample", ".template", ".dist")


def holds_secrets(path: str) -> bool:
    name = posixpath.basename(path).lower()
    if name.endswith((*ENV_TEMPLATES, *SOURCE_ENDINGS)):
        return False
    return name.startswith(".env") or name.endswith(".env") or name == "secrets.toml"
