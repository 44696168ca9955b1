"""What a chat model was made with."""

import functools
from typing import Any

from langchain_core.language_models import BaseChatModel

from . import wire
from .channel import Json

NAME_FIELDS = ("model_name", "model", "model_id", "deployment_name")
SETTING_FIELDS = (
    *("temperature", "top_p", "top_k", "seed", "stop", "frequency_penalty", "presence_penalty"),
    *("max_tokens", "max_output_tokens", "num_predict", "num_ctx", "model_kwargs", "extra_body"),
    *("reasoning", "reasoning_effort", "thinking", "thinking_budget"),
    *("service_tier", "verbosity", "logit_bias"),
    *("base_url", "openai_api_base", "azure_endpoint"),
)
# Seen elsewhere in a call, or written by LangChain, in ways that differ between its releases.
NOT_OPTIONS = {*NAME_FIELDS, *SETTING_FIELDS, "callbacks", "tags", "metadata", "profile"}

_as_made: dict[int, tuple[BaseChatModel, Json]] = {}


def watch_constructors() -> None:
    """Tell what the app passes from what a provider's class fills in, which varies by release."""
    create = BaseChatModel.__init__

    @functools.wraps(create)
    def watched(model: BaseChatModel, /, *args: Any, **given: Any) -> None:
        create(model, *args, **given)
        fields = type(model).model_fields
        passed = {name for name, field in fields.items() if name in given or field.alias in given}
        _as_made[id(model)] = model, {k: v for k, v in vars(model).items() if k not in passed}

    BaseChatModel.__init__ = watched  # type: ignore[assignment,method-assign]


def name_of(model: Any) -> str:
    names = (getattr(model, field, None) for field in NAME_FIELDS)
    # Some releases of Google's client put this before the name that they were given.
    return next((one for one in names if isinstance(one, str)), "").removeprefix("models/")


def settings_of(model: Any) -> Json:
    """Collect the settings that shape an answer, whoever set them."""
    fields = {name: getattr(model, name, None) for name in SETTING_FIELDS}
    return {name: wire.plain(value) for name, value in fields.items() if value is not None}


def options_of(model: BaseChatModel) -> Json:
    """Collect every other field that the app set."""
    filled_in = _as_made.get(id(model), (model, {}))[1]
    options = {}
    for name, field in type(model).model_fields.items():
        value = vars(model).get(name)
        if name in NOT_OPTIONS or value is filled_in.get(name, field.default):
            continue
        if "tool" in name and isinstance(value, list):  # A fake model keeps what it was bound to.
            continue
        is_data = isinstance(value, str | int | float | dict | list | tuple | None)
        if not is_data:
            options[name] = f"<{wire.class_name(type(value))}>"
        elif value != field.default:
            options[name] = wire.plain(value)
    return options
