"""Replies in the shape of an OpenAI-compatible server's, for the stand-in server."""

import json
import socket

from helpers import connect

QUESTION = "운동화 언제 와요"
PLAN = {"tasks": [{"task_type": "주문조회", "instruction": "운동화 주문 확인", "depends_on_previous": False}]}


def chat_reply(content=PLAN, finish="stop", **message):
    content = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return 200, {"model": "tiny", "choices": [choice], "usage": {"prompt_tokens": 40, "completion_tokens": 9}}


def chat_error(status, message):
    return status, {"error": {"message": message, "type": "invalid_request_error"}}


def local(server, *replies, **options):
    """The local engine, pointed at the stand-in server."""
    server.replies = list(replies) or [chat_reply()]
    return connect("local", base_url=server.url + "/v1", **{"model": "tiny"} | options)


def generate(llm, contents=QUESTION, **config):
    config["automatic_function_calling"] = {"disable": True}
    return llm.client.models.generate_content(model=llm.model, contents=contents, config=config)


def closed_url():
    """A loopback address at which nothing listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"
