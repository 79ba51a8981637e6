"""Everything that imports LangChain. `langchain.py` loads it on first use."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import httpx2
import langsmith
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain.agents.structured_output import ProviderStrategy, StructuredOutputError, ToolStrategy
from langchain_core.messages import AIMessage, ToolMessage
from langchain_google_genai import ChatGoogleGenerativeAI

from ..base.errors import CourseError
from ..engines import LLM
from ..engines.shared.client import DUMMY_KEY, DUMMY_URL, Transport
from ..engines.shared.engine import Json, reply_text
from ..engines.shared.remote import NO_TLS
from ..engines.shared.structured import unusable_reason
from .loop import tracing
from .tools import Setup
from .trace import AgentRun, ToolCall, Turn


class _Unforced(ChatGoogleGenerativeAI):
    """ToolStrategy always forces a tool call and has no option for it, so this removes that from the request."""

    def bind_tools(self, *args: Any, **options: Any) -> Any:
        options["tool_choice"] = None
        return super().bind_tools(*args, **options)


def chat_model(llm: LLM, force: bool = True) -> ChatGoogleGenerativeAI:
    # A LANGSMITH_TRACING left over from another project would upload every prompt and reply.
    langsmith.configure(enabled=False)
    options: dict[str, Any] = {
        "model": llm.model,
        "api_key": DUMMY_KEY,
        "base_url": DUMMY_URL,
        # This client opens no connection, so it need not load certificates.
        "client_args": {"transport": KeepingIds(llm.transport), "verify": NO_TLS},
        "vertexai": False,
        "use_interactions_api": False,
        "max_retries": 1,  # one try: the engine does the waiting and retrying
        "temperature": None,  # LangChain would send 0.7 to some models, where the loop by hand sends none
    }
    return (ChatGoogleGenerativeAI if force else _Unforced)(**options)


class _OutOfTurns(Exception):
    pass


class _Limits(AgentMiddleware[Any, Any]):
    """Limits turns and catches a tool's errors. `create_agent` alone allows 9,999 steps and catches none."""

    def __init__(self, run: AgentRun, max_turns: int) -> None:
        self.run, self.max_turns = run, max_turns

    def wrap_model_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        if len(self.run.replies) >= self.max_turns:
            raise _OutOfTurns
        return handler(request)

    def wrap_tool_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        try:
            return handler(request)
        except CourseError:
            raise
        except ZeroDivisionError:
            words = "division by zero"
        except Exception as error:
            words = f"{type(error).__name__}: {error}"
        call = request.tool_call
        return ToolMessage(words, tool_call_id=call["id"], name=call["name"], status="error")


def run_through_langchain(setup: Setup, llm: LLM) -> AgentRun:
    formats: dict[str, Callable[[Any], Any]] = {
        "none": lambda schema: None,
        "tool": ToolStrategy,
        "provider": ProviderStrategy,
        "auto": lambda schema: schema,
    }
    state: Any = {"messages": [{"role": "user", "content": setup.question}]}
    with tracing(setup, llm, "langchain") as run:
        agent = create_agent(
            chat_model(llm, setup.force),
            list(setup.tools.values()),
            system_prompt=setup.system or None,
            response_format=formats[setup.strategy](setup.schema),
            middleware=[_Limits(run, setup.max_turns)],
        )
        try:
            for latest in agent.stream(
                state, stream_mode="values"
            ):  # not invoke: an error would lose the turns
                state = latest
        except _OutOfTurns:
            run.ended = "turn_limit"
        except StructuredOutputError:
            run.ended = unusable_reason(run.last_reply) or "invalid"
        except CourseError as error:
            error.__notes__ = []  # LangGraph adds the id of its task, which tells a learner nothing
            raise
        finally:
            _read(run, setup, state)
    run.automatic = setup.strategy == "auto"
    if run.automatic and run.requests:  # the request shows which strategy LangChain chose
        provided = "responseJsonSchema" in run.requests[0].get("generationConfig", {})
        run.strategy = "provider" if provided else "tool"
    if run.strategy != "tool":
        run.answer_tool = ""
    return run


def _read(run: AgentRun, setup: Setup, state: dict[str, Any]) -> None:
    """LangChain's messages as turns."""
    messages = state["messages"]
    results = {m.tool_call_id: m for m in messages if isinstance(m, ToolMessage)}
    run.answer, run.answer_tool = state.get("structured_response"), setup.schema.__name__
    for message in messages:
        if isinstance(message, AIMessage):
            calls = [_call(call, results.get(call["id"] or "")) for call in message.tool_calls]
            run.turns.append(Turn(str(message.text), calls))
    # A reply that LangChain refused is in no message.
    run.turns += [Turn(reply_text(reply)) for reply in run.replies[len(run.turns) :]]
    if not run.ended and run.turns:
        by_tool = run.answer is not None and bool(run.turns[-1].calls)
        run.ended = "answer_tool" if by_tool else unusable_reason(run.last_reply) or "no_call"


def _call(call: Any, message: ToolMessage | None) -> ToolCall:
    text = str(message.text) if message else ""
    # The complaint about an answer that does not fit the schema comes with a status of success.
    if message and (message.status == "error" or text.startswith("Error: ")):
        return ToolCall(call["name"], call["args"], error=text)
    try:
        return ToolCall(call["name"], call["args"], json.loads(text))
    except ValueError:
        return ToolCall(call["name"], call["args"], text or None)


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
