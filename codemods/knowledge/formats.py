"""The data formats of package managers. Each parser is imported when a file needs it."""

import sys
from typing import Any


def load_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError`."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    return dict(tomllib.loads(text))


def load_yaml(text: str) -> Any:
    """Parse YAML, with every scalar as a string, as a version must be. Raises `ValueError`.

    Of several documents, return the last: newer pnpm puts one on its own packages before the lock.
    """
    import yaml

    try:
        documents = list(yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
    return next(filter(None, reversed(documents)), None)
