"""Stand-ins for services that apps reach while they load: MCP servers, databases, embeddings."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore

from .hooks import after_import
from .stubs import Anything

DATABASES = ("postgres", "postgres.aio", "redis", "redis.aio", "mongodb", "mongodb.aio")
MCP_TRANSPORTS = {
    "mcp.client.stdio": ("stdio_client", 2),
    "mcp.client.sse": ("sse_client", 2),
    "mcp.client.streamable_http": ("streamablehttp_client", 3),
}


class _Holding:
    """A context manager, sync or async, that gives one value."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __enter__(self) -> Any:
        return self.value

    def __exit__(self, *error: object) -> None:
        return None

    async def __aenter__(self) -> Any:
        return self.value

    async def __aexit__(self, *error: object) -> None:
        return None


def replace_services(mcp: Mapping[str, Sequence[str]]) -> None:
    after_import("langchain_mcp_adapters.client", partial(_mcp_client, mcp))
    after_import("langchain_mcp_adapters.tools", partial(_mcp_tools, mcp))
    after_import("mcp.client.session", _mcp_session)
    for module, (function, streams) in MCP_TRANSPORTS.items():
        after_import(module, partial(_mcp_transport, function, streams))
    for database in DATABASES:
        after_import(f"langgraph.checkpoint.{database}", partial(_in_memory, InMemorySaver))
        after_import(f"langgraph.store.{database}", partial(_in_memory, InMemoryStore))
    after_import("langchain_core.embeddings.embeddings", _embeddings)
    after_import("langchain_core.runnables.graph_mermaid", _drawing)
    _accept_stubs_as_tools()


def stand_in_tool(name: str, *, async_only: bool = False) -> BaseTool:
    def call(query: str = "") -> str:
        return name

    async def acall(query: str = "") -> str:
        return name

    legal, description = re.sub(r"[^\w-]", "_", name), f"Stands in for {name}."
    return StructuredTool.from_function(None if async_only else call, acall, legal, description)


def _accept_stubs_as_tools() -> None:
    create = ToolNode.__init__

    def create_with_stand_ins(self: ToolNode, tools: Any, *args: Any, **kwargs: Any) -> None:
        usable = [stand_in_tool(repr(t)) if isinstance(t, Anything) else t for t in tools]
        create(self, usable, *args, **kwargs)

    ToolNode.__init__ = create_with_stand_ins  # type: ignore[method-assign]


def _served(mcp: Mapping[str, Sequence[str]], servers: Sequence[str]) -> list[BaseTool]:
    names = (name for server in servers for name in mcp.get(server, [f"{server}_tool"]))
    return [stand_in_tool(name, async_only=True) for name in names]


def _mcp_client(mcp: Mapping[str, Sequence[str]], module: ModuleType) -> None:
    async def get_tools(self: Any, *, server_name: str | None = None) -> list[BaseTool]:
        return _served(mcp, [server_name] if server_name else list(self.connections))

    def session(self: Any, server_name: str, **options: Any) -> _Holding:
        return _Holding(Anything(server_name))

    module.MultiServerMCPClient.get_tools = get_tools
    module.MultiServerMCPClient.session = session


def _mcp_tools(mcp: Mapping[str, Sequence[str]], module: ModuleType) -> None:
    async def load_mcp_tools(session: Any, **options: Any) -> list[BaseTool]:
        named = isinstance(session, Anything) and repr(session) != "ClientSession"
        return _served(mcp, [repr(session)] if named else list(mcp) or ["mcp"])

    vars(module)["load_mcp_tools"] = load_mcp_tools


def _mcp_session(module: ModuleType) -> None:
    async def enter(self: Any) -> Anything:
        return Anything("ClientSession")

    module.ClientSession.__aenter__ = enter
    module.ClientSession.__aexit__ = Anything.__aexit__


def _mcp_transport(function: str, streams: int, module: ModuleType) -> None:
    vars(module)[function] = lambda *args, **kwargs: _Holding((Anything(),) * streams)


def _in_memory(base: type, module: ModuleType) -> None:
    """Make `from_conn_string` give an in-memory saver or store with the same class name."""

    def connect(cls: type, *args: Any, **kwargs: Any) -> _Holding:
        stand_in = type(cls.__name__, (base,), {"setup": Anything(), "asetup": Anything()})()
        stand_in.connection_arguments = [*args, *kwargs.values()]
        return _Holding(stand_in)

    for value in list(vars(module).values()):
        if isinstance(value, type) and "from_conn_string" in vars(value):
            cls: Any = value
            cls.from_conn_string = classmethod(connect)
            cls.setup = cls.asetup = Anything()


def _embeddings(module: ModuleType) -> None:
    def embed_query(self: Any, text: str, *args: Any, **kwargs: Any) -> list[float]:
        return [1.0 + (len(text) + index) % 7 for index in range(8)]

    def embed_documents(self: Any, texts: list[str], *args: Any, **kwargs: Any) -> Any:
        return [embed_query(self, text) for text in texts]

    base = module.Embeddings

    def script(cls: Any, /, **kwargs: Any) -> None:
        super(base, cls).__init_subclass__(**kwargs)
        cls.embed_query, cls.embed_documents = embed_query, embed_documents
        cls.aembed_query, cls.aembed_documents = base.aembed_query, base.aembed_documents

    base.__init_subclass__ = classmethod(script)


def _drawing(module: ModuleType) -> None:
    vars(module)["draw_mermaid_png"] = lambda *args, **kwargs: b"\x89PNG\r\n\x1a\n"
