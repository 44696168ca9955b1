"""Moves a project to LangChain 1.x along with its supervisors."""

from codemods.python.upgrade.pipeline import Upgrade

__all__ = ["Upgrade"]
