"""The tool loop, by hand: ask, run the calls, send their results back, and ask again."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from google.genai import types
from pydantic import BaseModel, ValidationError, validate_call

from ..base.errors import CourseError, EngineError
from ..base.messages import say
from ..engines import LLM, current
from ..engines.shared.engine import Json
from ..engines.shared.scope import capture_exchanges, measure
from ..engines.shared.structured import unusable_reason
from .tools import (
    ANSWER_TOOL,
    MAX_TURNS,
    SYSTEM,
    TOOLS,
    CheckedAnswer,
    Setup,
    Tool,
    by_name,
    unsendable_error,
)
from .trace import AgentRun, ToolCall, Turn


def run_agent(
    question: str,
    llm: LLM | None = None,
    *,
    strategy: str = "none",
    schema: type[BaseModel] = CheckedAnswer,
    tools: Iterable[Tool] = TOOLS,
    system: str | None = SYSTEM,
    force: bool = True,
    max_turns: int = MAX_TURNS,
) -> AgentRun:
    """Let the model call `tools` until it answers, and return every turn.

    `strategy` says how the answer comes: "none" as text, "tool" as the arguments of one more tool,
    "provider" as JSON that the server holds to `schema`, "auto" as whichever of those two the model allows.
    Under "tool" every turn must be a call, unless `force=False`.
    Whatever the model does is an outcome, in `.ended`. A CourseError means that it could not be asked.
    """
    llm = current(llm)
    automatic = strategy == "auto"
    if automatic:  # before Gemini 3, a request could not hold both tools and a response schema
        recent = llm.model.startswith("gemini-") and not llm.model.startswith(("gemini-1.", "gemini-2."))
        strategy = "provider" if recent else "tool"
    setup = Setup(question, strategy, schema, by_name(tools), system, force, max_turns)
    contents: list[Any] = [types.UserContent(question)]

    with tracing(setup, llm, "loop") as run:
        run.automatic, run.answer_tool = automatic, ANSWER_TOOL if strategy == "tool" else ""
        config = _config(setup)
        while len(run.turns) < max_turns and not run.ended:
            reply = llm.client.models.generate_content(model=llm.model, contents=contents, config=config)
            content = reply.candidates[0].content if reply.candidates else None
            parts = (content.parts if content else None) or []
            turn = Turn("".join(part.text or "" for part in parts if not part.thought))
            run.turns.append(turn)
            if not reply.function_calls:
                run.ended = unusable_reason(run.last_reply) or _read_text(run, setup)
                break
            results = []
            for call in reply.function_calls:
                name, args = call.name or "", call.args or {}
                is_answer = strategy == "tool" and name == run.answer_tool
                result = _accept(run, schema, args) if is_answer else use(setup.tools, name, args)
                turn.calls.append(ToolCall(name, args, result.get("result"), result.get("error", "")))
                results.append(types.FunctionResponse(id=call.id, name=name, response=result))
            # The model's turn goes back as it came: Gemini 3 refuses a call without its thought signature.
            contents += [content, types.UserContent([types.Part(function_response=r) for r in results])]
    return run


def _config(setup: Setup) -> types.GenerateContentConfig:
    # A function's declaration, made once. Given the function itself, the SDK makes it on every turn.
    declare = types.FunctionDeclaration.from_callable_with_api_option
    declared = [declare(callable=tool, use_json_schema=True) for tool in setup.tools.values()]
    options: Json = {}
    shape = setup.schema.model_json_schema()
    if setup.strategy == "tool":
        answer = types.FunctionDeclaration(
            name=ANSWER_TOOL, description="Give the answer.", parameters_json_schema=shape
        )
        declared.append(answer)
        if setup.force:
            options = {"tool_config": {"function_calling_config": {"mode": "ANY"}}}
    elif setup.strategy == "provider":
        options = {"response_mime_type": "application/json", "response_json_schema": shape}
    return types.GenerateContentConfig(
        system_instruction=setup.system or None,
        tools=[types.Tool(function_declarations=declared)] if declared else None,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        **options,
    )


def use(tools: dict[str, Tool], name: str, args: Json) -> Json:
    """Run one call. A mistake goes back to the model as words, so that it can try again.

    The words are part of the next request, which a recording is found by. So the usual ones are fixed here,
    where Python's and pydantic's own change from version to version.
    """
    if name not in tools:
        return {"error": f"no such tool; choose from {', '.join(tools)}"}
    try:
        result = validate_call(tools[name])(**args)
    except CourseError:
        raise
    except ValidationError as error:
        return _bad_arguments(error)
    except ZeroDivisionError:
        return {"error": "division by zero"}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    try:
        return {"result": json.loads(json.dumps(result, allow_nan=False, default=str))}
    except (ValueError, TypeError):
        return {"error": "the result is infinite, or cannot be written as JSON"}


def _bad_arguments(error: ValidationError) -> Json:
    names = sorted({str(problem["loc"][0]) for problem in error.errors() if problem["loc"]})
    return {"error": f"missing, unknown or wrong arguments: {', '.join(names) or 'all'}"}


def _accept(run: AgentRun, schema: type[BaseModel], args: Json) -> Json:
    if run.answer is not None:
        return {"error": "an answer was already given"}
    try:
        run.answer = schema.model_validate_json(json.dumps(args))
    except ValidationError as error:
        return _bad_arguments(error)
    run.ended = "answer_tool"
    return {}


def _read_text(run: AgentRun, setup: Setup) -> str:
    if setup.strategy == "provider":
        try:
            run.answer = setup.schema.model_validate_json(run.text)
        except ValidationError:
            return "invalid"
    return "no_call"


# Given a response schema, the SDK tries to parse every reply, and warns when one is a tool call. That is what
# an agent's replies are meant to be.
logging.getLogger("google_genai.types").addFilter(
    lambda record: "non-text parts in the response: ['function_call']" not in record.getMessage()
)


@contextmanager
def tracing(setup: Setup, llm: LLM, runner: str) -> Iterator[AgentRun]:
    with measure() as cost:
        run = AgentRun(setup.question, setup.strategy, runner, cost)
        try:
            with capture_exchanges() as run.exchanges:
                yield run
            run.ended = run.ended or "turn_limit"
        except CourseError as error:
            run.ended, error.run = "stopped", run
            raise
        except Exception as error:
            # The SDK raises many exception types for a bad tool, so check whether a request was sent.
            if not cost.requests:
                raise unsendable_error(error) from error
            failure = EngineError(say("agent.failed", detail=f"{type(error).__name__}: {str(error)[:200]}"))
            run.ended, failure.run = "stopped", run
            raise failure from error
        finally:
            run.source = cost.source or llm.source
