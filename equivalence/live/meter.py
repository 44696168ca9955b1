"""Counts real model calls, and ends the run at its cap or when a provider is out of reach."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from equivalence.live.results import Usage
from equivalence.protocol import Json

# The provider took the request and objects to what it holds, which a migration can cause.
BAD_REQUEST = (400, 413, 422)
REFUSED_KEY = (401, 403)
RATE_LIMIT = 429
# Some limits of an account come with the status of a bad request: Anthropic's spend limit and
# Bedrock's quotas as 400, Groq's tokens for a minute as 413, and a wrong Gemini key as 400.
ABOUT_THE_ACCOUNT = re.compile(
    r"usage limit|spend(ing)? limit|credit balance|billing|quota|rate.?limit|tokens per (min|day)"
    r"|API.?key",
    re.IGNORECASE,
)
NO_ANSWER = re.compile(
    r"Connect|Time[Oo]ut|Socket|Protocol|Network|Proxy|SSL|Throttl|RateLimit|Quota|Overloaded"
    r"|Credential|Permission|APIError|ReadError|URLError|EventStream|^E[A-Z_]+$"
)


class Unfinished(Exception):
    """The check cannot go on, through no fault of the migration."""


@dataclass(frozen=True)
class Limits:
    """What one run may spend."""

    conversations: int = 20
    calls: int = 500
    question_calls: int = 25
    """A side that makes more model calls than this for one question is taken to loop."""
    repeats: int = 2


class Meter:
    """Counts both sides' calls. Once `halted` says why, no further call is made."""

    def __init__(self, limits: Limits, announce: Callable[[str], None]) -> None:
        self.limits = limits
        self.spent = Usage()
        self.models: list[str] = []
        self.halted = ""
        self._calls = 0
        self._announce = announce

    def permits(self, model: str) -> bool:
        if not self.halted and self._calls >= self.limits.calls:
            self.halted = f"the cap on model calls ({self._calls}) was reached; raise --live-calls"
        if self.halted:
            return False
        if model not in self.models:
            self.models.append(model)
            self._announce(f"Also sending to {model}.")
        self._calls += 1
        return True

    def failed(self, event: Json) -> None:
        self.halted = self.halted or _outage(event["status"], event["kinds"], event["text"])


def _outage(status: int | None, kinds: list[str], text: str) -> str:
    """Say why the provider could not be asked. Empty for an error that counts as the app's."""
    if status in REFUSED_KEY:  # Its message may quote a part of the key.
        return f"the provider refused the key (HTTP {status})"
    if status == RATE_LIMIT:
        return f"the provider's rate limit or quota was reached (HTTP {status}): {text}"
    if status in BAD_REQUEST and ABOUT_THE_ACCOUNT.search(f"{kinds} {text}"):
        return f"the provider refused the account (HTTP {status}): {text}"
    if status is not None and status not in BAD_REQUEST:
        return f"the provider answered HTTP {status}: {text}"
    if status is None and any(map(NO_ANSWER.search, kinds)):
        return f"the provider could not be reached: {kinds[0]}: {text}"
    return ""
