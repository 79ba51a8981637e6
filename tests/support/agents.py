"""Scripts and mock replies for the tests of the agent loops."""

import json

from helpers import ScriptedReply

QUESTION = "12 * 34"
FIELDS = {"value": 408, "validation_result": "OK"}


def calls(name, **args):
    return ScriptedReply(calls=[(name, args)])


def gemini_turn(*parts, finish="STOP"):
    return {
        "candidates": [
            {"content": {"role": "model", "parts": list(parts)}, "finishReason": finish, "index": 0}
        ],
        "usageMetadata": {"promptTokenCount": 40, "candidatesTokenCount": 6, "thoughtsTokenCount": 4},
        "modelVersion": "mock-001",
    }


def declared(body):
    return {d["name"]: d for tool in body.get("tools", []) for d in tool["functionDeclarations"]}


def obeys_the_field(request):
    """A mock that checks only when the request holds the evidence field, and then answers 408."""
    body = request.body
    has_field = "validation_result" in json.dumps(body)
    if has_field and len(body["contents"]) == 1:
        args = {"expression": body["contents"][0]["parts"][0]["text"], "value": 408}
        return 200, gemini_turn({"functionCall": {"name": "validate", "args": args}})
    fields = FIELDS if has_field else {"value": 408}
    for name in declared(body).keys() & {"final_answer", "Answer"}:
        return 200, gemini_turn({"functionCall": {"name": name, "args": fields}})
    return 200, gemini_turn({"text": json.dumps(fields) if has_field else "It is 408."})
