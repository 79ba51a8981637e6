"""A stand-in HTTP server on loopback. Its replies are written by tests, in the shapes that real servers use."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from helpers import connect
from helpers.engines.practice import PracticeEngine
from helpers.engines.shared.engine import Call

KEY = "test-key-0123456789"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


def gemini_reply(text, finish="STOP"):
    text = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
    return 200, {
        "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish}],
        "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18},
        "modelVersion": "mock-001",
    }


def gemini_error(code, status, message, *details):
    return code, {"error": {"code": code, "status": status, "message": message, "details": list(details)}}


def quota_error(per="Minute", delay="0.2s"):
    violations = [{"quotaId": f"GenerateRequestsPer{per}PerProjectPerModel-FreeTier"}]
    return gemini_error(
        429,
        "RESOURCE_EXHAUSTED",
        "Quota exceeded.",
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": violations},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    )


def by_practice_rules(request):
    """A well-formed reply to any request that the lessons make without tools."""
    return 200, PracticeEngine().send(Call("mock", request.body)).body | {"modelVersion": "mock-001"}


class Server(ThreadingHTTPServer):
    """`replies` are served in order and the last repeats.

    A reply is (status, dict or str[, headers]), None to drop the connection, or a function of the Request
    that returns one of those.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = list(replies) or [by_practice_rules]
        self.requests = []
        self.lock = threading.Lock()

    def gemini(self, *replies, **options):
        """The gemini engine, pointed at this server."""
        self.replies = list(replies) or self.replies
        return connect("gemini", api_key=KEY, base_url=self.url, **options)

    def handle_error(self, request, client_address):
        """A client that hangs up early is what several tests are about."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(
            self.path, {k.lower(): v for k, v in self.headers.items()}, json.loads(raw or b"{}")
        )
        with self.server.lock:
            self.server.requests.append(request)
            replies = self.server.replies
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        if reply is None:
            self.close_connection = True
            return
        status, body, *headers = reply
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/html" if isinstance(body, str) else "application/json")
        self.send_header("content-length", str(len(data)))
        for name, value in (headers[0] if headers else {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def do_OPTIONS(self):
        """A browser asks this first. It reads the real reply only if that allows it too."""
        self.send_response(204)
        for name in ("origin", "headers", "methods"):
            self.send_header(f"access-control-allow-{name}", "*")
        self.end_headers()

    def log_message(self, *_):
        pass
