"""Messages, state and tools as the plain data of the protocol."""

from __future__ import annotations

import dataclasses
import sys
import zlib
from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING, Any

from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel

from .channel import Json
from .place import is_installed

if TYPE_CHECKING:
    from equivalence.protocol import Message, State, ToolCall

ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}
MEDIA = ("image", "image_url", "file", "document", "audio", "input_audio", "video")
MAX_DEPTH = 12


def plain(value: Any, depth: int = 0) -> Any:
    """Turn any value into JSON data. An object that has no such form is given by its class."""
    if isinstance(value, Enum):
        return plain(value.value, depth)
    if value is None or isinstance(value, str | int | float | bool):
        return value
    if depth > MAX_DEPTH:
        return "..."
    if isinstance(value, BaseMessage):
        return message(value)["text"]
    if (fields := fields_of(value)) is not None:
        return {str(key): plain(item, depth + 1) for key, item in fields.items()}
    if isinstance(value, set | frozenset):
        return sorted((plain(item, depth + 1) for item in value), key=repr)
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    return f"<{class_name(value if isinstance(value, type) else type(value))}>"


def class_name(kind: type) -> str:
    """Name a class. One of the app's also gets a hash of its members, which outlasts a rename."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    if kind.__module__ != "__main__" and (not file or is_installed(file)):
        return kind.__name__
    members = {*vars(kind), *getattr(kind, "__annotations__", ())}
    public = sorted(name for name in members if not name.startswith(("_", "model_")))
    bases = [class_name(base).rpartition("#")[2] for base in kind.__bases__]
    return f"{kind.__name__}#{zlib.crc32(ascii([public, bases]).encode()):08x}"


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """Return the named parts of a mapping, a Pydantic model or a dataclass."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def message(original: BaseMessage) -> Message:
    content, fields = original.content, vars(original)  # A missing attribute is slow to look up.
    blocks = [content] if isinstance(content, str) else content
    texts, media = [], []
    citations: list[Any] = []
    for block in blocks:
        if isinstance(block, str):
            texts.append(block)
        elif block.get("type") == "text":
            texts.append(block.get("text", ""))
            citations += block.get("citations") or block.get("annotations") or ()
        elif block.get("type") in MEDIA:
            media.append(str(block)[:300])
    calls: list[ToolCall] = [
        {"id": call["id"], "name": call["name"], "args": plain(call["args"])}
        for call in fields.get("tool_calls") or ()
    ]
    return {
        "role": fields.get("role") or ROLES.get(original.type, original.type),
        "name": original.name or "",
        "text": "".join(texts),
        "media": media,
        "citations": str(citations) if citations else "",
        "calls": calls,
        "call_id": fields.get("tool_call_id", ""),
    }


def state(value: Any) -> State | None:
    fields = fields_of(value)
    if fields is None or type(value).__name__ == "Command":
        return None
    listed = fields.get("messages") or []
    try:
        messages = convert_to_messages(listed if isinstance(listed, list | tuple) else [listed])
    except (ValueError, NotImplementedError):
        messages = []
    values = {k: plain(v) for k, v in fields.items() if k not in ("messages", "__interrupt__")}
    return {"messages": [message(one) for one in messages], "values": values}


def tool_specs(tool: Any) -> list[Json]:
    """Describe a tool, in whatever format a provider bound it. Google's format holds several."""
    if hasattr(type(tool), "to_dict") and not isinstance(tool, BaseModel):
        tool = type(tool).to_dict(tool)
    if hasattr(tool, "function_declarations"):
        tool = tool.model_dump(exclude_none=True)
    if not isinstance(tool, Mapping):
        tool = convert_to_openai_tool(tool)
    if tool.get("function_declarations"):
        return [spec for one in tool["function_declarations"] for spec in tool_specs(one)]
    spec = dict(plain(tool.get("function") or tool.get("toolSpec") or tool))
    schemas = [spec.pop(key, None) for key in ("parameters", "input_schema", "inputSchema")]
    schema: Json = next(filter(None, schemas), {})
    name = spec.get("name") or spec.get("type") or next(iter(spec), "")
    return [{**spec, "name": name, "parameters": schema.get("json", schema)}]
