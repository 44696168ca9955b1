"""A loopback stand-in for OpenAI's chat endpoint, which routes by the words of the question."""

import json
import threading
import uuid
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdefghij"
TOKENS = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


class Refusal(Exception):
    """An HTTP status and a message."""


class Endpoint(ThreadingHTTPServer):
    """The supervisor's prompt says which side it is on. A worker calls its tool and quotes it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://localhost:{self.server_port}/v1"
        self.requests, self.other_paths = [], []
        self.limited = ""
        self._asked = Counter()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def environment(self):
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": self.url, "NO_PROXY": "localhost"}

    @property
    def questions(self):
        return {question_of(request) for request in self.requests}

    def reply(self, request):
        self.requests.append(request)
        question, last = question_of(request), request["messages"][-1]
        tools = {one["function"]["name"]: one["function"] for one in request.get("tools", ())}
        if question == self.limited:
            raise Refusal(429, "Slow down")
        if "look_up" in tools:
            looked = any(c["function"]["name"] == "look_up" for c in calls_before(request))
            return say(last["content"]) if looked else call("look_up", {"topic": "tides"})
        is_new = not any(name == "transfer_to_sales" for name in tools)
        if is_new and "invalid" in question:
            raise Refusal(400, f"Bad messages from {KEY}")
        if last["role"] != "user" and not (is_new and "loop" in question):
            found = [m["content"] for m in request["messages"] if "Stored" in str(m["content"])]
            return say(f"Finished. {text_of(found[-1]) if found else ''}".strip())
        self._asked[question, is_new] += 1
        first = self._asked[question, is_new] == 1
        strays = {"moody": is_new, "fickle": first and not is_new, "hiccup": first and is_new}
        astray = any(word in question and applies for word, applies in strays.items())
        name = next(name for name in tools if name.endswith("legal" if astray else "sales"))
        return call(name, dict.fromkeys(tools[name]["parameters"].get("properties", ()), question))


def text_of(content):
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


def question_of(request):
    return next(text_of(m["content"]) for m in request["messages"][::-1] if m["role"] == "user")


def calls_before(request):
    return [one for message in request["messages"][-2:] for one in message.get("tool_calls") or ()]


def say(text):
    return {"content": text}


def call(name, arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    made = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
    return {"content": None, "tool_calls": [made]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.other_paths.append(self.path)
        self.send(200, "{}")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            if self.headers["Authorization"] != f"Bearer {KEY}":
                raise Refusal(401, f"Incorrect key {self.headers['Authorization'][-8:]}")
            message = {"role": "assistant", **self.server.reply(request)}
        except Refusal as refusal:
            return self.send(refusal.args[0], json.dumps({"error": {"message": refusal.args[1]}}))
        part = "delta" if request.get("stream") else "message"
        choice = {"index": 0, "finish_reason": "stop", part: message}
        body = json.dumps({"id": uuid.uuid4().hex, "choices": [choice], "usage": TOKENS})
        if request.get("stream"):
            return self.send(200, f"data: {body}\n\ndata: [DONE]\n\n", "text/event-stream")
        return self.send(200, body)

    def send(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        """Stay quiet."""
