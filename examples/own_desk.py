"""An IT help desk on the Planner pattern: the model chooses, and code writes. The people are made up.

    pip install google-genai    # and openai, for any server but Gemini
    python own_desk.py E042 "I can't log in"

Set GEMINI_API_KEY, or else DESK_URL and DESK_MODEL (and DESK_API_KEY, if that server wants one).
"""

import enum
import json
import os
import sys
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar

from google import genai
from pydantic import BaseModel, Field, create_model


class Context(NamedTuple):
    question: str
    customer: str  # from the login, and never from a model
    previous: list[str]  # what the earlier tasks found


# ---- Your desk begins here: types, prompt, data and workers.
class TaskType(enum.StrEnum):
    """account: the employee cannot log in, is locked out, or asks when their password expires.
    device: they ask which laptop is theirs, its asset number, or about its warranty.
    guide: they ask how to set up or use something, such as the VPN, Wi-Fi, a printer or two-step sign-in.
    ticket: something is broken, lost or stolen, or they want something installed or ordered."""

    ACCOUNT = "account"
    DEVICE = "device"
    GUIDE = "guide"
    TICKET = "ticket"


SYSTEM = """You plan the work of a company's IT help desk. Make one task for each thing that the employee asks,
and none for what they decline. Most messages need one task. Thanks, chat and matters outside IT need none."""
EMPLOYEES = {
    "E042": {"locked": True, "password": "2027-01-15", "laptop": "LT-0417", "warranty": "2027-03-31"},
    "E043": {"locked": False, "password": "2027-02-28", "laptop": "LT-0522", "warranty": "2026-08-31"},
}
GUIDES = {"vpn": "KB-11", "wifi": "KB-12", "printer": "KB-13", "two_step_sign_in": "KB-14"}


def worker_account(task: "Task", ctx: Context) -> str:
    row = EMPLOYEES[ctx.customer]  # one row, so there is nothing for a model to choose
    state = "잠겨 있습니다 (locked)" if row["locked"] else "정상입니다 (active)"
    return f"계정이 {state}. 비밀번호 만료일 (password expires): {row['password']}"


def worker_device(task: "Task", ctx: Context) -> str:
    row = EMPLOYEES[ctx.customer]
    return f"노트북 (laptop): {row['laptop']}. 보증 만료일 (warranty ends): {row['warranty']}"


def worker_guide(task: "Task", ctx: Context) -> str:
    page = choose("Which subject do they ask about?", [*GUIDES, "another_subject"], task, ctx)
    return f"안내 문서 (guide): {GUIDES.get(page, '없음 (none)')}"


def worker_ticket(task: "Task", ctx: Context) -> str:
    kind = choose("What do they need?", ["repair", "report_lost", "install_software", "order_new"], task, ctx)
    return f"담당자에게 전할 내용 (for the staff): {ctx.customer}, {kind}"  # your ticket system goes here


WORKERS = {"account": worker_account, "device": worker_device, "guide": worker_guide, "ticket": worker_ticket}
# ---- Your desk ends here. The rest can stay as it is.


class Task(BaseModel):
    task_type: TaskType
    instruction: str = Field(description="What to do, in a few words")


class Plan(BaseModel):
    tasks: list[Task] = Field(max_length=4, description="One task for each need. Empty if nothing is needed.")


PROMPT = "{question}"  # the message to the Planner


def plan_for(question: str) -> Plan:
    return ask(Plan, SYSTEM, PROMPT.replace("{question}", question))


def choose(what: str, choices: list[str], task: Task, ctx: Context) -> str:
    """A worker's query: the Planner's call again, with an enum made of the worker's own choices."""
    allowed: Any = Literal[*choices]
    query: Any = create_model("Query", choice=(allowed, Field(description=what)))
    return str(ask(query, "Answer for this task alone.", f"{ctx.question}\nTask: {task.instruction}").choice)


def answer(question: str, customer: str) -> str:
    lines: list[str] = []
    for task in plan_for(question).tasks:
        try:
            lines.append(WORKERS[task.task_type](task, Context(question, customer, lines[:])))
        except Exception as error:  # the other tasks still count
            print(f"{task.task_type}: {error!r}", file=sys.stderr)
            lines.append(f"확인하지 못했습니다 (failed): {task.task_type}")
    return "\n".join(dict.fromkeys(lines)) or "무엇을 도와드릴까요? (How can we help?)"


SETTINGS = os.environ  # the notebook replaces this, to send the requests to its own engine
OPTIONS: dict[str, Any] = {"temperature": 0, "max_tokens": 500, "reasoning_effort": "none"}
Schema = TypeVar("Schema", bound=BaseModel)


class ServerError(Exception):
    """The model could not be asked. A reply that does not fit the schema is a ValidationError instead."""


def ask(schema: type[Schema], system: str, message: str) -> Schema:
    try:
        text = (ask_openai if SETTINGS.get("DESK_URL") else ask_gemini)(schema, system, message)
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
        for name in ("GEMINI_API_KEY", "GOOGLE_API_KEY", "DESK_API_KEY"):  # a server may quote the key
            reason = reason.replace(os.environ.get(name, "").strip() or name, name)
        raise ServerError(reason) from None
    return schema.model_validate_json(text)


def model_name() -> str:
    return SETTINGS.get("DESK_MODEL") or "gemini-3.5-flash-lite"


@cache
def gemini() -> genai.Client:
    retries: Any = {"attempts": 4, "initial_delay": 10, "http_status_codes": [429, 503]}
    return genai.Client(http_options={"api_version": "v1beta", "timeout": 60_000, "retry_options": retries})


def ask_gemini(schema: type[BaseModel], system: str, message: str) -> str:
    config: Any = {"response_mime_type": "application/json", "response_schema": schema}
    config["system_instruction"] = system
    return gemini().models.generate_content(model=model_name(), contents=message, config=config).text or ""


def ask_openai(schema: type[BaseModel], system: str, message: str) -> str:
    """Ask any OpenAI-style server, on this machine or elsewhere."""
    import openai

    strict = openai.pydantic_function_tool(schema)["function"]["parameters"]
    # A local server enforces the schema but does not show it to the model, so the prompt has to.
    shown = json.dumps(strict, ensure_ascii=False)
    system = f"{system}\n\nReply with JSON that follows this JSON Schema:\n{shown}"
    key = os.environ.get("DESK_API_KEY") or "none"  # never OPENAI_API_KEY, which is not for this server
    chat = openai.OpenAI(base_url=SETTINGS["DESK_URL"], api_key=key, timeout=300).chat.completions
    messages: Any = [{"role": "system", "content": system}, {"role": "user", "content": message}]
    shape: Any = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": strict}}
    while True:
        try:
            got = chat.create(model=model_name(), messages=messages, response_format=shape, **OPTIONS)
            break
        except openai.BadRequestError as error:  # servers differ: drop the option that this one names
            if not [OPTIONS.pop(name) for name in [*OPTIONS] if name.split("_")[0] in str(error)]:
                raise
    if not got.choices:
        raise ValueError(f"No reply from the model: {got.to_json(indent=None)}")
    text: Any = got.choices[0].message.content or ""
    return text if isinstance(text, str) else "".join(part.get("text", "") for part in text)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(f'Usage: python {sys.argv[0]} ID "message"')
    try:
        print(answer(sys.argv[2], sys.argv[1]))
    except (ServerError, ValueError) as error:
        sys.exit(f"No plan, so nothing was done. {error}")


if __name__ == "__main__":
    main()
