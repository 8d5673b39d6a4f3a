import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from peeksum import Pipeline


class MockServer(ThreadingHTTPServer):
    """Speaks as `kind` does. `script(messages)` gives the answer, or (answer, why it stopped), or an HTTP status."""

    def __init__(self, kind, script, context):
        super().__init__(("127.0.0.1", 0), Handler)
        self.kind, self.script, self.context = kind, script, context
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bodies, self.keys = [], set()

    def handle_error(self, *_):
        pass  # the client hangs up once it has enough


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        routes = {
            "ollama": {"/api/tags": {"models": [{"name": "mock:latest", "digest": "1"}]}},
            "llama.cpp": {"/props": {"default_generation_settings": {"n_ctx": self.server.context}}},
            "openai": {},
        }[self.server.kind] | {"/v1/models": {"data": [{"id": "mock"}]}}
        self.send(200 if self.path in routes else 404, json.dumps(routes.get(self.path, {})))

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            return self.send(200, json.dumps({"model_info": {"llama.context_length": server.context}}))
        server.bodies.append(body)
        server.keys.add(self.headers["Authorization"])
        read = sum(len(message["content"]) for message in body["messages"]) // 4
        if read > server.context and server.kind != "openai":
            return self.send(400, json.dumps({"error": {"message": "the request exceeds the context size"}}))
        if isinstance(answer := server.script(body["messages"]), int):
            return self.send(answer, json.dumps({"error": {"message": f"no: {self.headers['Authorization']}"}}))
        text, reason = answer if isinstance(answer, tuple) else (answer, "stop")
        read, pieces = min(read, server.context), [word + " " for word in text.split(" ")]
        if server.kind == "ollama":
            chunks = [{"message": {"content": piece}, "done": False} for piece in pieces]
            chunks += [{"done": True, "done_reason": reason, "prompt_eval_count": read}] * bool(reason)
            return self.send(200, "".join(json.dumps(chunk) + "\n" for chunk in chunks))
        chunks = [{"choices": [{"delta": {"content": piece}}]} for piece in pieces]
        chunks += [{"choices": [{"delta": {}, "finish_reason": reason}], "usage": {"prompt_tokens": read}}]
        return self.send(200, "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks))


@pytest.fixture
def served():
    """A pipeline, and the mock server on loopback that writes for it."""
    servers = []

    def make(script, kind="llama.cpp", context=4096, preset="compose", **settings):
        servers.append(server := MockServer(kind, script, context))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        usual = {"model.name": "mock", "model.server": server.url, "cache": False}
        usual |= {"constraints.entailment": "none", "select.reranker": "none"}
        return Pipeline.from_config(preset, usual | settings), server

    yield make
    for server in servers:
        server.shutdown()
        server.server_close()
