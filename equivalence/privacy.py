"""Decides what of an app may be printed or stored in clear, and hides the rest.

A hidden value becomes `<hidden 1a2b3c4d5e6f>`, which still compares as the value did. Reports show
it as `<hidden>`.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from typing import Any

from equivalence.redaction import SECRET_NAME, SECRET_TEXT, fingerprint

HIDDEN_VALUE = re.compile(r"<hidden [0-9a-f]{12}>")
# What a probe writes for an object, and what has been hidden already.
PLACEHOLDER = re.compile(r"<[\w$#' ]*>|")
PLAIN_KEY = re.compile(r"[A-Za-z_$][A-Za-z_$ .-]{0,39}\d{0,2}|[\w$]+#[0-9a-f]{8}")
LONG_TOKEN = r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{20}[\w+/=-]*"
LOOKS_SECRET = re.compile(
    rf"(?P<scheme>\b(?:Bearer|Basic) )(?=[A-Za-z]*[\d._=+-]\S)[\w.~+/=-]{{8,}}|{LONG_TOKEN}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}|\b(?:AIza|gh[pousr]_|xox[abprs]-|glpat-|hf_)[\w-]{16,}"
)
# An entry of a dictionary that has been written out, as in an error or a state's value.
ENTRY = re.compile(
    r"""(?<=["'])(?P<opening>(?P<name>\w[\w-]{0,40})["']: ?["'])(?P<value>[^"'\\<\s]{4,})"""
)
MANY_VALUES = 8


def _words(*names: str) -> frozenset[str]:
    return frozenset(_plain_name(word) for line in names for word in line.split())


def _plain_name(name: str) -> str:
    """Spell `max_tokens`, `maxTokens` and `the run's limit` as the lists of names do."""
    return re.sub(r"[^a-z0-9]", "", name.lower().removeprefix("the run's "))


HARMLESS_SETTINGS = _words(
    "model model_name model_id model_provider deployment_name api_version region region_name",
    "temperature top_p top_k seed stop stop_sequences frequency_penalty presence_penalty n",
    "max_tokens max_output_tokens max_completion_tokens num_predict num_ctx logit_bias",
    "reasoning reasoning_effort thinking thinking_budget budget_tokens service_tier verbosity",
    "tool_choice tool_config parallel_tool_calls strict response_format output_version",
    "max_retries timeout request_timeout streaming disable_streaming keep_alive",
    "limit thread callbacks tags migrate_check",
)
"""Settings of models and of runs, whatever their values."""
HARMLESS_ARGUMENTS = HARMLESS_SETTINGS | _words(
    "steps exit_behavior tool_name on_failure strategy pii_type topic search_depth",
    "allowed_decisions description_prefix",
)
"""Arguments of tools and middleware."""
HARMLESS_TARGETS = _words("database db_name table_name path host port schema collection")
"""Fields that say where a checkpointer or a store keeps its data."""


class Privacy:
    """Hides values and texts in the same way for both sides of one check."""

    def __init__(self, secrets: Iterable[str] = (), *, is_stored: bool = False) -> None:
        """`secrets` are known ones. With `is_stored`, the digests may be in a baseline."""
        self.is_stored = is_stored
        longest_first = sorted(set(secrets), key=lambda secret: (-len(secret), secret))
        self._known = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._masked: dict[str, str] = {}

    def hide(self, value: Any) -> str:
        """Make the text that stands for a value. Only a stored one has to be slow to guess."""
        is_unguessable = isinstance(value, str) and bool(re.fullmatch(LONG_TOKEN, value))
        if self.is_stored and not is_unguessable:
            return fingerprint(value)
        digest = hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
        return f"<hidden {digest[:12]}>"

    def mask(self, text: str) -> str:
        """Hide the secrets in a text that has to stay legible, such as a prompt or an error."""
        if text not in self._masked:
            masked = self._known.sub(lambda found: self.hide(found[0]), text)
            masked = ENTRY.sub(self._hide_entry, masked) if ":" in masked else masked
            masked = LOOKS_SECRET.sub(self._hide_match, masked)
            self._masked[text] = SECRET_TEXT.sub(self._hide_match, masked)
        return self._masked[text]

    def reveal_harmless(self, value: Any, name: str, harmless: Collection[str]) -> Any:
        """Hide all texts and nested numbers in JSON data, but those under a harmless name."""
        is_flag_or_count = value is None or isinstance(value, bool | int | float)
        return value if is_flag_or_count else self._nested(value, name, harmless)

    def _nested(self, value: Any, name: str, harmless: Collection[str]) -> Any:
        if _plain_name(name) in harmless:
            return self._with_masks(value)
        if _says_nothing(value):
            return value
        is_record = isinstance(value, dict) and all(map(PLAIN_KEY.fullmatch, value))
        if is_record and len(value) <= MANY_VALUES:
            return {key: self._nested(item, key, harmless) for key, item in value.items()}
        if isinstance(value, list) and all(map(_says_nothing, value)):
            return value
        return self.hide(value)

    def _with_masks(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._with_masks(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._with_masks(item) for item in value]
        return self.mask(value) if isinstance(value, str) else value

    def _hide_entry(self, found: re.Match[str]) -> str:
        is_secret = SECRET_NAME.search(found["name"])
        return found["opening"] + self.hide(found["value"]) if is_secret else found[0]

    def _hide_match(self, found: re.Match[str]) -> str:
        opening = next(filter(None, found.groupdict().values()), "")
        secret = found[0].removeprefix(opening)
        return found[0] if secret.startswith("<") else opening + self.hide(secret)


def without_digests(text: str) -> str:
    """Make a text fit to print, where not even a digest belongs."""
    return HIDDEN_VALUE.sub("<hidden>", text) if "<hidden " in text else text


def _says_nothing(value: Any) -> bool:
    is_placeholder = isinstance(value, str) and bool(PLACEHOLDER.fullmatch(value))
    return is_placeholder or value is None or isinstance(value, bool)
