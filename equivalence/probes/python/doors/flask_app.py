"""A Flask app, behind its own test client."""

import re
from typing import Any

from ..channel import Json
from ..place import AppFolder
from .client import HOST, path_schema, route_info, routes_of_class

VALUE_IN_RULE = re.compile(r"<(?:[^<>]*:)?(\w+)>")


class FlaskApp:
    def __init__(self, app: Any, folder: AppFolder) -> None:
        self._app, self._folder = app, folder
        app.config.update(PROPAGATE_EXCEPTIONS=True, WTF_CSRF_ENABLED=False)
        self._client = app.test_client(use_cookies=False)  # The parent keeps each user's.

    def routes(self) -> list[Json]:
        routes = []
        for rule in self._app.url_map.iter_rules():
            path, view = (
                VALUE_IN_RULE.sub(r"{\1}", rule.rule),
                self._app.view_functions.get(rule.endpoint),
            )
            if hasattr(view, "view_class"):
                own = routes_of_class(view.view_class, path, self._folder)
            else:
                methods = sorted(rule.methods - {"HEAD", "OPTIONS"})
                own = [route_info(method, path, view, self._folder) for method in methods]
            kinds = {name: type(one).__name__ for name, one in rule._converters.items()}
            routes += [{**info, "schemas": {"path": path_schema(kinds)}} for info in own]
        return routes

    def send(self, request: Json) -> Json:
        response = self._client.open(
            request["target"],
            base_url=f"https://{self._app.config['SERVER_NAME'] or HOST}",
            method=request["method"],
            headers=request["headers"],
            data=request["body"].encode(),
        )
        body = response.get_data().decode(errors="replace")
        return {"status": response.status_code, "headers": list(response.headers), "body": body}
