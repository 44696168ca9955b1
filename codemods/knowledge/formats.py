"""The data formats that the package managers of both languages use."""

from typing import Any


def load_yaml(text: str) -> Any:
    """Every scalar stays a string, as a version must. Raises `ValueError`."""
    import yaml  # Few projects have a file that needs it.

    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
