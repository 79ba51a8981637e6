"""An IT help desk on the Planner pattern. It needs google-genai and pydantic, and nothing from the course.

    python own_desk.py E042 "I can't log in"

Set GEMINI_API_KEY, or else DESK_URL and DESK_MODEL for a local server. The people and devices are made up.
To make it yours, change the types, the prompts and the workers. The rest stays.
"""

import enum
import json
import os
import sys
import urllib.request
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from google import genai
from google.genai import types
from pydantic import BaseModel, Field


class TaskType(enum.StrEnum):
    """account: the employee cannot log in, is locked out, or asks about their password.
    device: they ask which laptop is theirs, or about its warranty.
    guide: they ask how to set up or use something, such as the VPN, Wi-Fi or a printer.
    ticket: something is broken or lost, or they want something installed or ordered."""

    ACCOUNT = "account"
    DEVICE = "device"
    GUIDE = "guide"
    TICKET = "ticket"


class Task(BaseModel):
    task_type: TaskType
    instruction: str = Field(description="What to do, in a few words")


class Plan(BaseModel):
    tasks: list[Task] = Field(max_length=4, description="One task for each need. None for small talk.")


SYSTEM = "You plan the work of a company's IT help desk. Add no task that was not asked for."
PROMPT = "Employee's message: {question}"


def worker_account(task: Any, ctx: Any) -> str:
    locked = {"E042": True, "E043": False}[ctx.customer]
    return "계정이 잠겨 있습니다 (locked)." if locked else "계정은 정상입니다 (active)."


def worker_device(task: Any, ctx: Any) -> str:
    laptop, warranty = {"E042": ("LT-0417", "2027-03-31"), "E043": ("LT-0522", "2026-08-31")}[ctx.customer]
    return f"노트북 (laptop) {laptop}, 보증 (warranty) {warranty}."


def worker_guide(task: Any, ctx: Any) -> str:
    pages = {"vpn": "KB-11", "wi-fi": "KB-12", "와이파이": "KB-12", "print": "KB-13", "프린터": "KB-13"}
    found = sorted({page for word, page in pages.items() if word in ctx.question.lower()})
    return f"안내 문서 (guide): {', '.join(found or ['KB-01'])}."


def worker_ticket(task: Any, ctx: Any) -> str:
    return f"담당자에게 전할 내용 (for the staff): {ctx.customer}, {ctx.question}"


WORKERS: dict[str, Callable[[Any, Any], str]] = {
    "account": worker_account,
    "device": worker_device,
    "guide": worker_guide,
    "ticket": worker_ticket,
}


def reply(question: str, steps: Any) -> str:
    lines = [
        step.summary if step.ok else f"확인하지 못했습니다 (failed): {step.task.task_type.value}"
        for step in steps
    ]
    return "\n".join(dict.fromkeys(lines)) or "무엇을 도와드릴까요? (How can we help?)"


def ask_gemini(prompt: str) -> str:
    config = types.GenerateContentConfig(
        system_instruction=SYSTEM, response_mime_type="application/json", response_schema=Plan
    )
    with genai.Client(http_options=types.HttpOptions(api_version="v1beta", timeout=60_000)) as client:
        model = os.environ.get("DESK_MODEL", "gemini-3.5-flash-lite")
        return client.models.generate_content(model=model, contents=prompt, config=config).text or ""


def ask_local(prompt: str) -> str:
    schema = Plan.model_json_schema()
    # A local server enforces the schema and does not show it to the model, so the prompt has to.
    system = f"{SYSTEM}\nReply with JSON that follows this schema:\n{json.dumps(schema, ensure_ascii=False)}"
    body = {
        "model": os.environ["DESK_MODEL"],
        "temperature": 0,
        "max_tokens": 500,
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": prompt}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "plan", "schema": schema}},
    }
    url, headers = f"{os.environ['DESK_URL']}/chat/completions", {"content-type": "application/json"}
    with urllib.request.urlopen(
        urllib.request.Request(url, json.dumps(body).encode(), headers), timeout=300
    ) as r:
        return str(json.load(r)["choices"][0]["message"]["content"])


def plan_for(question: str) -> Plan:
    ask = ask_local if os.environ.get("DESK_URL") else ask_gemini
    return Plan.model_validate_json(ask(PROMPT.replace("{question}", question)))


def answer(question: str, customer: str) -> str:
    steps: list[SimpleNamespace] = []
    for task in plan_for(question).tasks:
        ctx = SimpleNamespace(question=question, customer=customer, previous=list(steps))
        try:
            steps.append(
                SimpleNamespace(task=task, summary=WORKERS[task.task_type.value](task, ctx), ok=True)
            )
        except Exception as error:  # the other steps still count
            print(f"{task.task_type.value}: {error!r}", file=sys.stderr)
            steps.append(SimpleNamespace(task=task, summary=repr(error), ok=False))
    return reply(question, steps)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(f'Usage: python {sys.argv[0]} ID "message"')
    try:
        print(answer(sys.argv[2], sys.argv[1]))
    except Exception as error:
        sys.exit(f"No plan, so nothing was done. Check GEMINI_API_KEY, or DESK_URL and DESK_MODEL. {error!r}")


if __name__ == "__main__":
    main()
