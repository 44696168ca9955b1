"""The `packages` setting: what `--install` adds to both sides, where the manifest omits it."""

from migrate.check.install.python.demands import Requirement
from migrate.check.install.python.pip_lists import requirement_in
from migrate.check.settings import CheckSettings
from migrate.errors import UserError

# In a project with both languages, this marks a package for Node. So does a scope.
FOR_NODE = "npm:"


def python_packages(settings: CheckSettings) -> list[Requirement]:
    requirements = []
    for text in settings.packages:
        if text.startswith((FOR_NODE, "@")):
            continue
        requirement = requirement_in(text)
        if not requirement or "\n" in text:
            raise _not_a_requirement(settings, text)
        requirements.append(requirement)
    return requirements


def node_packages(settings: CheckSettings, *, is_alone: bool) -> list[str]:
    """List those for Node. A name with no mark is one of them where the app has no Python."""
    packages = []
    for text in settings.packages:
        package = text.removeprefix(FOR_NODE)
        if package.startswith("-"):
            raise _not_a_requirement(settings, text)
        if is_alone or text.startswith((FOR_NODE, "@")):
            packages.append(package)
    return packages


def _not_a_requirement(settings: CheckSettings, text: str) -> UserError:
    return UserError(f"{settings.file_name}: `packages` holds {text!r}, which is no requirement")
