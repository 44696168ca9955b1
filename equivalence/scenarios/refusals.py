"""Finds the requests that a model's provider would refuse, which a scripted model takes.

The rules follow the providers' documentation and public reports of their errors. None was tried
on a real provider.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from equivalence.protocol import ModelCall

PARALLEL_SETTING = "parallel_tool_calls"
# A model is given as its class and its name, such as `ChatOpenAI gpt-4o`.
CHAT_ENDPOINT = re.compile(r"(Azure)?ChatOpenAI\w* (?!.*(mistral|codex|-pro))|ChatGroq")
MISTRAL = re.compile(r"ChatMistralAI|(Azure)?ChatOpenAI\w* .*mistral")
OPENAI = re.compile(r"(Azure)?ChatOpenAI")
O_SERIES = re.compile(r"\S+ (openai[:/])?o[134](-|$)")
CLAUDE = re.compile(r"ChatAnthropic|ChatBedrock\w* .*claude")
STARTS_WITH_USER = re.compile(r"ChatBedrockConverse|ChatGoogle|ChatVertex")
RESPONSES_API = re.compile(r"use_?responses_?api|reasoning|use_previous_response_id", re.IGNORECASE)


@dataclass(frozen=True)
class Refusal:
    """One way in which an agent's requests break a rule of its provider."""

    agent: str
    rule: str

    @property
    def reason(self) -> str:
        return RULES[self.rule].reason

    @property
    def comes_with_tools(self) -> bool:
        return RULES[self.rule].comes_with_tools


@dataclass(frozen=True)
class Rule:
    """What some providers demand of a request."""

    models: re.Pattern[str]
    is_broken_by: Callable[[ModelCall], bool]
    reason: str
    comes_with_tools: bool = False
    """Only a worker's result as a tool's breaks it, so the library's requests never did."""


def refusals_of(agent: str, call: ModelCall) -> Iterator[Refusal]:
    for name, rule in RULES.items():
        if rule.models.match(call["model"]) and rule.is_broken_by(call):
            yield Refusal(agent, name)


def refuses_parallel_setting(model: str) -> bool:
    return bool(O_SERIES.match(model))


def _has_media_in_a_result(call: ModelCall) -> bool:
    chosen = {**call["options"], **call["settings"]}
    if any(RESPONSES_API.fullmatch(name) and value for name, value in chosen.items()):
        return False
    return any(message["role"] == "tool" and message["media"] for message in call["messages"])


def _has_user_after_a_result(call: ModelCall) -> bool:
    return ("tool", "user") in pairwise(_roles(call))


def _ends_with_the_assistant(call: ModelCall) -> bool:
    return _roles(call)[-1:] == ["assistant"]


def _starts_with_the_assistant(call: ModelCall) -> bool:
    return _roles(call)[:1] == ["assistant"]


def _has_an_empty_answer(call: ModelCall) -> bool:
    answers = (message for message in call["messages"] if message["role"] == "assistant")
    return any(not (one["text"].strip() or one["calls"] or one["media"]) for one in answers)


def _sets_parallel_calls(call: ModelCall) -> bool:
    return PARALLEL_SETTING in call["settings"]


def _sets_parallel_calls_without_tools(call: ModelCall) -> bool:
    return _sets_parallel_calls(call) and not call["tools"]


def _roles(call: ModelCall) -> list[str]:
    roles = (message["role"] for message in call["messages"])
    return [role for role in roles if role not in ("system", "developer")]


RULES = {
    "media in a result": Rule(
        CHAT_ENDPOINT,
        _has_media_in_a_result,
        "a tool's result holds an image or a file, which only a user's message may",
        comes_with_tools=True,
    ),
    "user after a result": Rule(
        MISTRAL,
        _has_user_after_a_result,
        "a user's message comes right after a tool's result",
    ),
    "assistant last": Rule(
        re.compile(f"{MISTRAL.pattern}|{CLAUDE.pattern}"),
        _ends_with_the_assistant,
        "the conversation ends with an assistant's message",
    ),
    "assistant first": Rule(
        STARTS_WITH_USER,
        _starts_with_the_assistant,
        "the conversation starts with an assistant's message",
    ),
    "empty message": Rule(
        MISTRAL, _has_an_empty_answer, "an assistant's message has neither text nor a tool call"
    ),
    "parallel setting": Rule(
        O_SERIES, _sets_parallel_calls, f"this model does not take `{PARALLEL_SETTING}`"
    ),
    "parallel setting without tools": Rule(
        OPENAI, _sets_parallel_calls_without_tools, f"`{PARALLEL_SETTING}` is set without tools"
    ),
}
