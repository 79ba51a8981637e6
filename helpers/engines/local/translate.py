"""Translating between Gemini's generateContent and OpenAI's chat completions."""

import json
import re
from typing import Any

from ...base.errors import EngineError, SetupError
from ...base.messages import say
from ..shared.engine import Call, Json, reply_body
from ..shared.refusals import error_message
from ..shared.schemas import get_field, given_schema, response_schema
from . import tool_schema
from .quirks import WRAPPER

_RENAMED = {
    "temperature": "temperature",
    "topP": "top_p",
    "topK": "top_k",
    "seed": "seed",
    "stopSequences": "stop",
    "presencePenalty": "presence_penalty",
    "frequencyPenalty": "frequency_penalty",
    "responseLogprobs": "logprobs",
    "logprobs": "top_logprobs",
}
_FINISH = {"length": "MAX_TOKENS", "content_filter": "SAFETY"}
_SERVER_FAILED = ("error", "abort", "aborted", "cancelled", "insufficient_system_resource")
# Some templates open the tag in the prompt, and a reply that is cut off never closes it.
_THINKING = re.compile(r'\s*(?:<think>(.*?)(?:</think>|\Z)|(?![{\["])(.*?)</think>)\s*', re.DOTALL)


def to_chat(call: Call, max_tokens: int, show_schema: bool = True) -> Json:
    config = call.config
    _refuse_unsupported(call)
    schema = given_schema(call) or response_schema(call)
    system = [call.system] if call.system else []
    # Neither Ollama nor llama.cpp shows response_format to the model. Unless the schema is in the
    # prompt as well, no description has any effect.
    if tool_schema.offered(call):
        schema, guide = tool_schema.union(call, response_schema(call))
        system.append(guide)
    elif schema and show_schema:
        system.append(
            "Reply with JSON that follows this JSON Schema:\n" + json.dumps(schema, ensure_ascii=False)
        )
    elif not schema and config.get("responseMimeType") == "application/json":
        schema = {"type": "object"}  # llama.cpp ignores a bare "json_object"

    messages = [{"role": "system", "content": "\n\n".join(system)}] if system else []
    messages += [_message(content) for content in call.body.get("contents") or []]
    chat: Json = {
        "model": call.model,
        "messages": messages,
        "max_tokens": config.get("maxOutputTokens") or max_tokens,
    }
    chat |= {new: config[old] for old, new in _RENAMED.items() if old in config}
    if schema:
        # Without "strict", OpenAI does not enforce the schema, and gives no warning.
        shape = {"name": "reply", "strict": True, "schema": schema}
        chat["response_format"] = {"type": "json_schema", "json_schema": shape}
    thinking = config.get("thinkingConfig")
    if not thinking or get_field(thinking, "thinking_budget") == 0:
        chat["reasoning_effort"] = "none"  # on a laptop, thinking takes minutes and uses up the output limit
    return chat


def _refuse_unsupported(call: Call) -> None:
    config = call.config
    found = [name for tool in call.body.get("tools") or [] for name in tool if name != "functionDeclarations"]
    found += [
        name
        for content in call.body.get("contents") or []
        for part in content.get("parts") or []
        for name in ("inlineData", "fileData")
        if name in part
    ]
    found += ["cachedContent"] if "cachedContent" in call.body else []
    found += ["candidate_count"] if config.get("candidateCount", 1) > 1 else []
    found += [kind for kind in config.get("responseModalities") or [] if kind != "TEXT"]
    if config.get("responseMimeType", "text/plain") not in ("text/plain", "application/json"):
        found.append(config["responseMimeType"])
    if found:
        raise SetupError(say("engine.unsupported", feature=found[0], engine="local"))


def _message(content: Json) -> Json:
    lines = [
        tool_schema.as_text(part) or part.get("text") or ""
        for part in content.get("parts") or []
        if not part.get("thought")
    ]
    return {"role": "assistant" if content.get("role") == "model" else "user", "content": "\n".join(lines)}


def from_chat(reply: Json, call: Call, wrapped: bool = False) -> Json:
    choice = reply["choices"][0]
    ending = choice.get("finish_reason")
    if ending in _SERVER_FAILED or choice.get("error") or not (choice.get("message") or ending in _FINISH):
        raise EngineError(
            say("engine.failed_midway", detail=error_message(choice) or f"finish_reason: {ending}")
        )
    message = choice.get("message") or {}
    text = message.get("content") or ""
    if isinstance(text, list):  # some servers answer in parts
        text = "".join(part.get("text") or "" for part in text)
    thought = message.get("reasoning") or message.get("reasoning_content") or ""
    if tagged := _THINKING.match(text):
        thought, text = tagged[1] or tagged[2] or thought, text[tagged.end() :]
    structured = call.config.get("responseMimeType") == "application/json" or tool_schema.offered(call)
    if structured and not text.strip() and ending == "stop" and _json(thought):
        thought, text = "", thought  # LM Studio applies the schema to the thinking, and sends no answer
    if wrapped and WRAPPER in (whole := _json(text)):
        text = json.dumps(whole[WRAPPER], ensure_ascii=False)

    parts: list[Json] = []
    if thought and get_field(call.config.get("thinkingConfig") or {}, "include_thoughts"):
        parts.append({"text": thought, "thought": True})
    if text:
        parts.append(tool_schema.as_part(text) if tool_schema.offered(call) else {"text": text})
    finish = "SAFETY" if message.get("refusal") else _FINISH.get(ending or "", "STOP")
    if finish == "STOP" and tool_schema.breaks_the_rules(call, parts):
        parts, finish = [{"text": text}], "MALFORMED_FUNCTION_CALL"
    body = reply_body(parts, reply.get("model") or call.model, finish)

    if tokens := (choice.get("logprobs") or {}).get("content"):
        body["candidates"][0]["logprobsResult"] = {
            "chosenCandidates": [_token(token) for token in tokens],
            "topCandidates": [
                {"candidates": [_token(t) for t in token.get("top_logprobs") or []]} for token in tokens
            ],
        }
    if usage := reply.get("usage"):
        read, written = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
        thoughts = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
        body["usageMetadata"] = {
            "promptTokenCount": read,
            "candidatesTokenCount": written - thoughts,
            "totalTokenCount": read + written,
        } | ({"thoughtsTokenCount": thoughts} if thoughts else {})
    return body


def _json(text: str) -> Any:
    """The object or list that the text is, or an empty one."""
    try:
        found = json.loads(text)
    except ValueError:
        return {}
    return found if isinstance(found, dict | list) else {}


def _token(token: Json) -> Json:
    return {"token": token.get("token", ""), "logProbability": token.get("logprob")}
