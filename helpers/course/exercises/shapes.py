"""Sample plans for checks, and asking a learner's class whether it takes one."""

from typing import Any

from pydantic import BaseModel, ValidationError

from ...planning.schema import Plan


def task_data(kind: str, depends: bool = False) -> dict[str, Any]:
    return {"task_type": kind, "instruction": f"{kind} 작업", "depends_on_previous": depends}


def plan_of(*tasks: dict[str, Any]) -> Plan:
    return Plan.model_validate({"tasks": tasks})


def accepts(cls: type[BaseModel], data: dict[str, Any]) -> bool:
    try:
        cls.model_validate(data)
    except ValidationError:
        return False
    return True
