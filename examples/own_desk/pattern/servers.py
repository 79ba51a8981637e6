"""One request, to Gemini or to any OpenAI-style server, through its maker's SDK."""

import json
import os
import re
from itertools import cycle
from typing import Any, NamedTuple

from google import genai


class Request(NamedTuple):
    system: str
    turns: list[str]  # the user's and the model's, by turns
    schema: dict[str, Any]


class Reply(NamedTuple):
    text: str
    tokens: int = 0
    cut_off: bool = False


def sampling() -> dict[str, float]:
    """Nothing unless it is set, since Gemini's current models ignore a temperature."""
    given = os.environ.get("DESK_TEMPERATURE")
    return {"temperature": float(given)} if given else {}


class Gemini:
    def __init__(self, client: genai.Client, model: str, **options: Any) -> None:
        self.client, self.model, self.options = client, model, options

    @classmethod
    def with_key(cls, key: str, model: str) -> "Gemini":
        retries = {"attempts": 4, "initial_delay": 10, "http_status_codes": [429, 503]}
        options: Any = {"api_version": "v1beta", "timeout": 60_000, "retry_options": retries}
        return cls(genai.Client(api_key=key, vertexai=False, http_options=options), model, **sampling())

    def __call__(self, request: Request) -> Reply:
        turns = zip(cycle(["user", "model"]), request.turns)
        contents: Any = [{"role": role, "parts": [{"text": text}]} for role, text in turns]
        config: Any = {
            "system_instruction": request.system,
            "response_mime_type": "application/json",
            "response_json_schema": request.schema,
            "automatic_function_calling": {"disable": True},
            **self.options,
        }
        got = self.client.models.generate_content(model=self.model, contents=contents, config=config)
        tokens = got.usage_metadata.total_token_count if got.usage_metadata else 0
        cut_off = any(one.finish_reason == "MAX_TOKENS" for one in got.candidates or [])
        return Reply(got.text or "", tokens or 0, cut_off)


class OpenAIStyle:
    def __init__(self, url: str, model: str, key: str) -> None:
        import openai

        # Never OPENAI_API_KEY, which is not for this server.
        self.client, self.model = openai.OpenAI(base_url=url, api_key=key or "none", timeout=300), model
        limit = int(os.environ.get("DESK_MAX_TOKENS") or 1024)
        self.options = {"max_tokens": limit, "reasoning_effort": "none", **sampling()}

    def __call__(self, request: Request) -> Reply:
        # A local server enforces the schema but does not show it to the model, so the prompt has to.
        shown = json.dumps(request.schema, ensure_ascii=False)
        system = f"{request.system}\n\nReply with JSON that follows this JSON Schema:\n{shown}"
        turns = [("system", system), *zip(cycle(["user", "assistant"]), request.turns)]
        shape = {"name": "reply", "strict": True, "schema": request.schema}
        got = self._create(
            self.options,
            messages=[{"role": role, "content": text} for role, text in turns],
            response_format={"type": "json_schema", "json_schema": shape},
        )
        if not got.choices:
            raise ValueError(f"The server sent no reply: {got.to_json(indent=None)}")
        text = got.choices[0].message.content or ""
        if isinstance(text, list):  # some servers answer in parts
            text = "".join(part.get("text", "") for part in text)
        tokens = sum(getattr(got.usage, f"{part}_tokens", 0) or 0 for part in ("prompt", "completion"))
        return Reply(text, tokens, got.choices[0].finish_reason == "length")

    def _create(self, options: dict[str, Any], **body: Any) -> Any:
        """Servers differ in the options that they take. A change is kept only once it has worked."""
        try:
            got = self.client.chat.completions.create(model=self.model, **body, **options)
        except Exception as error:
            fewer = _after_refusal(options, str(error))
            if getattr(error, "status_code", 0) not in (400, 422) or fewer == options:
                raise
            return self._create(fewer, **body)
        self.options = options
        return got


def _after_refusal(options: dict[str, Any], refusal: str) -> dict[str, Any]:
    options = dict(options)
    if "max_completion_tokens" in refusal and "max_tokens" in options:
        options["max_completion_tokens"] = options.pop("max_tokens")
    elif "temperature" in refusal.lower() and "temperature" in options:
        del options["temperature"]
    elif re.search("(?i)reasoning|think|invalid.argument", refusal):  # Gemini's refusal names nothing
        options.pop("reasoning_effort", None)
    return options
