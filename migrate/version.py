"""The release that is running."""

from importlib.metadata import PackageNotFoundError, version


def installed_version() -> str:
    try:
        return version("supervisor-migrate")
    except PackageNotFoundError:
        return "unknown"
