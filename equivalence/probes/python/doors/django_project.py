"""A Django project, behind its own test client."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from django.test import Client
from django.test.utils import setup_databases, setup_test_environment
from django.urls import get_resolver
from django.utils.regex_helper import normalize

from ..channel import Json
from ..place import AppFolder
from .client import path_schema, route_info, routes_of_class

VALUE_IN_PATH = re.compile(r"%\((\w+)\)s")


class DjangoProject:
    """SQLite gets an empty database in memory, as in tests. Any other server is refused."""

    def __init__(self, folder: AppFolder) -> None:
        self._folder = folder
        setup_test_environment()
        with suppress(Exception):
            setup_databases(verbosity=0, interactive=False, serialized_aliases=set())

    def routes(self) -> list[Json]:
        return list(self._routes_under([], get_resolver().url_patterns))

    def send(self, request: Json) -> Json:
        headers = dict(request["headers"])
        content_type = headers.pop("content-type", "")
        meta = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items()}
        response = Client().generic(
            request["method"], request["target"], request["body"], content_type, True, **meta
        )
        cookies = [("set-cookie", cookie.OutputString()) for cookie in response.cookies.values()]
        return {
            "status": response.status_code,
            "headers": [*response.items(), *cookies],
            "body": b"".join(response).decode(errors="replace"),
        }

    def _routes_under(self, above: Sequence[Any], entries: Sequence[Any]) -> Iterator[Json]:
        for entry in entries:
            patterns = [*above, entry.pattern]
            if hasattr(entry, "url_patterns"):
                yield from self._routes_under(patterns, entry.url_patterns)
                continue
            pieces = (normalize(pattern.regex.pattern)[0][0] for pattern in patterns)
            path = "/" + VALUE_IN_PATH.sub(r"{\1}", "".join(pieces))
            kinds = dict.fromkeys(re.findall(r"\{(\w+)\}", path), "")
            for pattern in patterns:
                kinds |= {name: type(one).__name__ for name, one in pattern.converters.items()}
            for info in self._routes_of(entry.callback, path):
                yield {**info, "schemas": {"path": path_schema(kinds)}}

    def _routes_of(self, view: Any, path: str) -> list[Json]:
        if actions := getattr(view, "actions", None):  # A view set of Django REST framework.
            handlers = {method: getattr(view.cls, name) for method, name in actions.items()}
            return [route_info(m.upper(), path, one, self._folder) for m, one in handlers.items()]
        if hasattr(view, "view_class"):
            return routes_of_class(view.view_class, path, self._folder)
        return [route_info("", path, view, self._folder)]
