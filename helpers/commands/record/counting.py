"""How many requests the lessons make on a live engine, found by running them against a stand-in.

The practice engine would not do: a lesson skips on it what only a model can answer. So the lessons get the
gemini engine, pointed at a server in this process. Its plans come from the practice rules, and a real
model's may be longer or shorter.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ...base.errors import CourseError, InputError
from ...base.messages import say
from ...base.settings import KEYS
from ...engines.base import Call, Json, reply_body, reply_text
from ...engines.dialect import field
from ...engines.local import tool_schema
from ...engines.practice.engine import PracticeEngine
from .rehearsal import notebooks


def count_requests(*lessons: str) -> dict[str, int]:
    """The live requests in one Run All of each learner's notebook, by its name. Lessons are "05" and the like."""
    counts: dict[str, int] = {}
    with stand_in() as settings:
        for notebook in notebooks():
            name = notebook.name.stem
            if name not in counts and (not lessons or name[:2] in lessons):
                run = notebook.rehearse(**settings)
                if run.problem:
                    raise InputError(say("record.uncounted", name=name, detail=run.problem))
                counts[name] = len(run.requests)
    return counts


@contextmanager
def stand_in() -> Iterator[dict[str, str]]:
    """The settings under which a notebook reaches the stand-in, and cannot reach a model."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        blank = (*KEYS, "HARU_BASE_URL", "HARU_MODEL", "HARU_RECORD", "HARU_RECORDINGS", "HARU_RPM")
        try:
            yield dict.fromkeys(blank, "") | {
                "HARU_ENGINE": "gemini",
                "GEMINI_API_KEY": "only-counting",
                "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{server.server_port}",
            }
        finally:
            server.shutdown()


def answer(body: Json) -> Json:
    """By the practice rules. Given tools, it calls each once and then answers."""
    call = Call("stand-in", body)
    tools = tool_schema.offered(call)
    turn = sum(content.get("role") == "model" for content in body["contents"])
    if not tools or (turn >= len(tools) and not tool_schema.forced(call)):
        return PracticeEngine().send(Call(call.model, body | {"tools": []}))
    tool = tools[min(turn, len(tools) - 1)]
    args = {}
    if schema := field(tool, "parameters_json_schema") or tool.get("parameters"):
        asked = Call(call.model, {"generationConfig": {"responseJsonSchema": schema}})
        args = json.loads(reply_text(PracticeEngine().send(asked)))
    return reply_body([{"functionCall": {"name": tool["name"], "args": args}}], call.model)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            status, reply = 200, answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        except CourseError as error:
            status, reply = 400, {"error": {"message": str(error)}}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        pass
