"""A FastAPI or Starlette app, behind Starlette's test client."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from starlette.testclient import TestClient

from ..channel import Json
from ..place import AppFolder
from .client import HOST, route_info, routes_of_class

BODY_KINDS = {
    "application/json": "json",
    "application/x-www-form-urlencoded": "form",
    "multipart/form-data": "multipart",
}


class AsgiApp:
    """The app's lifespan begins here, and lasts as long as the process."""

    def __init__(self, app: Any, folder: AppFolder) -> None:
        self._app, self._folder = app, folder
        self._client = TestClient(app, base_url=f"https://{HOST}").__enter__()

    def routes(self) -> list[Json]:
        return list(self._routes_under("", self._app.routes))

    def send(self, request: Json) -> Json:
        self._client.cookies.clear()  # The parent keeps each user's.
        response = self._client.request(
            request["method"],
            request["target"],
            headers=request["headers"],
            content=request["body"].encode(),
        )
        headers = response.headers.multi_items()
        return {"status": response.status_code, "headers": headers, "body": response.text}

    def _routes_under(self, prefix: str, routes: Sequence[Any]) -> Iterator[Json]:
        # Newer releases of FastAPI keep an included router whole, and flatten it on request.
        flattened = getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", list)
        for route in flattened(routes):
            path, endpoint = prefix + (getattr(route, "path_format", "") or ""), _endpoint(route)
            if endpoint is None:
                inner = getattr(route, "routes", None) or ()
                yield from self._routes_under(path.removesuffix("/{path}"), inner)
            elif isinstance(endpoint, type):
                yield from routes_of_class(endpoint, path, self._folder)
            else:
                for method in sorted({*(getattr(route, "methods", None) or ())} - {"HEAD"}):
                    info = route_info(method, path, endpoint, self._folder)
                    if info["handlers"]:
                        yield {**info, "schemas": _schemas(route, method)}


def outermost(apps: Sequence[Any]) -> Any:
    """Pick the last app that is not mounted in another."""
    mounted = [getattr(route, "app", None) for app in apps for route in app.routes]
    return [app for app in apps if not any(app is one for one in mounted)][-1]


def _endpoint(route: Any) -> Any:
    return getattr(route, "endpoint", None)


def _schemas(route: Any, method: str) -> dict[str, Json]:
    """Give the JSON schema of each part of a request, where FastAPI can work it out."""
    if getattr(route, "dependant", None) is None:
        return {}
    from fastapi.openapi.utils import get_openapi

    getattr(route, "_effective_route", route).include_in_schema = True
    with suppress(Exception):  # One of the app's types has no schema.
        document = get_openapi(title="app", version="1", routes=[route])
        (operations,) = document["paths"].values()
        components = document.get("components", {})
        schemas = _parameters(operations[method.lower()], components)
        content = operations[method.lower()].get("requestBody", {}).get("content", {})
        for media in content.keys() & BODY_KINDS.keys():
            variables = [parameter.name for parameter in route.dependant.body_params]
            schemas[BODY_KINDS[media]] = {**content[media]["schema"], "variables": variables}
        definitions = {"$defs": components.get("schemas", {})}
        return {part: {**schema, **definitions} for part, schema in schemas.items()}
    return {}


def _parameters(operation: Json, components: Json) -> dict[str, Json]:
    parameters = list(operation.get("parameters", ()))
    for scheme in components.get("securitySchemes", {}).values():
        parameters.append({"in": "header", "name": "Authorization", **scheme, "schema": {}})
    schemas: dict[str, Json] = {}
    for parameter in parameters:
        schema = schemas.setdefault(parameter["in"], {"properties": {}, "required": []})
        schema["properties"][parameter["name"]] = parameter["schema"]
        if parameter.get("required"):
            schema["required"].append(parameter["name"])
    return schemas
