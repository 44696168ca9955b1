"""Tiny packages, and two indexes on loopback that offer the same names."""

import base64
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distributions

TEAM = "from langgraph_supervisor import create_supervisor\n\napp = create_supervisor([])\n"
# The public index has a newer namesake of each private package.
OFFERED = {
    "public": {
        "langchain-1.0": [],
        "langgraph_supervisor-0.1": [],
        "ledger-1.0": [],
        "ledger-1.9": [],
        "billing-1.9": [],
        "pandas-1.0": [],
    },
    "private": {"ledger-1.0": [], "billing-1.0": ["ledger"]},
    "locked": {"ledger-1.0": []},
}
LOGIN = "shop:madeup"


def wheel(release, needs=(), origin=""):
    name, version = release.split("-")
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files = {
        f"{name}/__init__.py": f"# {origin}",
        f"{release}.dist-info/METADATA": about + "".join(f"Requires-Dist: {n}\n" for n in needs),
        f"{release}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
    }
    files[f"{release}.dist-info/RECORD"] = "".join(f"{path},,\n" for path in files)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return data.getvalue()


def packages(side):
    (site,) = side.python.parents[1].glob("lib/*/site-packages")
    return {found.name: found.version for found in distributions(path=[str(site)])}


class Indexes(ThreadingHTTPServer):
    """Serves OFFERED. `locked` needs a login."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Pages)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.downloaded = set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        index, package, file, *_ = [*self.path.strip("/").split("/"), "", ""]
        login = f"Basic {base64.b64encode(LOGIN.encode()).decode()}"
        if index == "locked" and self.headers.get("Authorization") != login:
            return self.send_error(401)
        releases = [r for r in OFFERED[index] if r.startswith(f"{package.replace('-', '_')}-")]
        if not releases:
            return self.send_error(404)
        if file:
            release = file.removesuffix("-py3-none-any.whl")
            body = wheel(release, OFFERED[index][release], index)
            self.server.downloaded.add((index, package))
        else:
            links = (f"/{index}/{package}/{release}-py3-none-any.whl" for release in releases)
            body = "".join(f'<a href="{link}">file</a>' for link in links).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/zip" if file else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
