"""The engine that a lesson gets while its requests are counted. It passes for a live model, and reaches none.

On the practice engine a lesson skips what only a model can answer. This one plans by the same rules, so a real
count may differ.
"""

import json

from ...base.settings import KEYS
from ...engines.local import tool_schema
from ...engines.practice import PracticeEngine
from ...engines.shared.engine import Call, EngineInfo, Json, Reply, reply_body, reply_text
from ...engines.shared.options import Options
from ...engines.shared.schemas import get_field

# The settings under which a rehearsal's kernel gets it.
COUNTING = dict.fromkeys(
    (*KEYS, "HARU_BASE_URL", "HARU_MODEL", "HARU_RECORD", "HARU_RECORDINGS", "HARU_RPM"), ""
)
COUNTING["HARU_ENGINE"] = "counting"


class CountingEngine:
    def __init__(self, options: Options) -> None:
        model = options.model or "counting"
        self.info = EngineInfo("gemini", model, model, real=True, live=True, temperature=options.temperature)

    def send(self, call: Call) -> Reply:
        return Reply(answer(call.body), self.info.source)


def answer(body: Json) -> Json:
    """By the practice rules. Given tools, it calls each once and then answers."""
    call = Call("stand-in", body)
    tools = tool_schema.offered(call)
    turn = sum(content.get("role") == "model" for content in body["contents"])
    if not tools or (turn >= len(tools) and not tool_schema.forced(call)):
        return PracticeEngine().send(Call(call.model, body | {"tools": []})).body | {
            "modelVersion": call.model
        }
    tool = tools[min(turn, len(tools) - 1)]
    args = {}
    if schema := get_field(tool, "parameters_json_schema") or tool.get("parameters"):
        asked = Call(call.model, {"generationConfig": {"responseJsonSchema": schema}})
        args = json.loads(reply_text(PracticeEngine().send(asked).body))
    return reply_body([{"functionCall": {"name": tool["name"], "args": args}}], call.model)
