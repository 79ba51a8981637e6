"""Putting back the ids of function calls. langchain-google-genai 4.6 drops them, and Gemini 3.5 needs them."""

import json
from collections.abc import Iterator

import httpx2

from ..engines.base import Json
from ..engines.transport import Transport


class KeepingIds(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, inner: Transport) -> None:
        self._inner = inner
        self._ids: dict[str, list[str | None]] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(request.read() or b"{}")
        return self._noted(body, self._inner.handle_request(self._restored(request, body)))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(await request.aread() or b"{}")
        return self._noted(body, await self._inner.handle_async_request(self._restored(request, body)))

    def _restored(self, request: httpx2.Request, body: Json) -> httpx2.Request:
        contents = body.get("contents") or []
        for at, content in enumerate(contents):
            ids = self._ids.get(_place(contents[:at], content), [])
            answers = [*_parts(contents[at + 1 :], "functionResponse")][: len(ids)]
            for call, name in zip(_parts([content], "functionCall"), ids, strict=False):
                answer = next((a for a in answers if a["name"] == call["name"] and "id" not in a), {})
                if name:
                    call["id"] = answer["id"] = name
        return httpx2.Request(
            request.method, request.url, content=json.dumps(body), extensions=request.extensions
        )

    def _noted(self, body: Json, response: httpx2.Response) -> httpx2.Response:
        for candidate in json.loads(response.text.removeprefix("data: ")).get("candidates") or []:
            content = candidate.get("content") or {}
            self._ids[_place(body["contents"], content)] = [
                c.get("id") for c in _parts([content], "functionCall")
            ]
        return response

    def __deepcopy__(self, memo: object) -> "KeepingIds":
        return self


def _parts(contents: list[Json], kind: str) -> Iterator[Json]:
    return (part[kind] for content in contents for part in content.get("parts") or [] if kind in part)


def _place(before: list[Json], content: Json) -> str:
    """One model may serve several conversations, so a turn is known by all that came before it."""
    return json.dumps([before, [call["name"] for call in _parts([content], "functionCall")]])
