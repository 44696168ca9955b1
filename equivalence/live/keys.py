"""What the app is given of the user's environment, and keeping its keys out of all output."""

import re
from collections.abc import Iterable, Mapping

from equivalence.probes.python.environment import SECRET, dummy_value

HIDDEN = "***"
SHORTEST_KEY = 8
# A message may quote a key that was cut short. This much of its start gives it away.
TELLING_START = 12
SERVICE_ADDRESS = re.compile(r"(?!https?:|socks)[\w+]+://", re.IGNORECASE)
PASSWORD_IN_ADDRESS = re.compile(r"://[^\s:/@]*:([^\s/]+)@")
# These would load other code into the probe, or in place of the app's copy.
WITHHELD = ("PYTHON", "NODE_OPTIONS", "NODE_PATH")


def app_environment(own: Mapping[str, str], from_settings: Mapping[str, str]) -> dict[str, str]:
    """Make the app's variables from the user's own and the settings'.

    The settings win, but their keys are placeholders. No database's address is passed on.
    """
    passed = {
        name: dummy_value(name) if SERVICE_ADDRESS.match(value) else value
        for name, value in own.items()
        if not name.startswith(WITHHELD)
    }
    keys = {name: value for name, value in passed.items() if value and SECRET.search(name)}
    return {**passed, **from_settings, **keys}


class Keys:
    """The secrets of an environment, and those that models turn out to hold."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._known: set[str] = set()
        for name, value in environment.items():
            self.learn([value] if SECRET.search(name) else PASSWORD_IN_ADDRESS.findall(value))

    def learn(self, secrets: Iterable[str]) -> None:
        self._known.update(one.strip() for one in secrets if len(one.strip()) >= SHORTEST_KEY)

    def hide(self, text: str) -> str:
        for key in sorted(self._known, key=len, reverse=True):
            text = text.replace(key, HIDDEN)
        for key in self._known:
            if len(key) > TELLING_START:
                text = re.sub(rf"{re.escape(key[:TELLING_START])}[\w+/=-]*", HIDDEN, text)
        return text
