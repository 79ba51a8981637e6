"""Running a plan: check it, hand each task to its worker, write the reply."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..base.checks import value_of
from ..base.errors import CourseError, InputError, StopError
from ..base.messages import say
from ..engines import LLM
from ..engines.scope import measure, raise_if_stopped
from .concurrency import run_together
from .reply import plain_reply, write_reply
from .schema import TaskType
from .steps import Context, Run, Step, WorkerResult
from .workers import WORKERS, Worker, worker_ticket


def run_plan(
    plan: Any,
    question: str,
    llm: LLM | None = None,
    *,
    customer: str = "C001",
    workers: Mapping[Any, Worker] = WORKERS,
    concurrent: bool = False,
    max_tasks: int = 4,
    on_step: Callable[[Step], None] | None = None,
) -> Run:
    """Run every task in order, each seeing all the earlier steps, then write the reply.

    With `concurrent`, a task that depends on nothing starts at once and sees no earlier step. A step that
    fails is kept as failed. A key or quota error is raised, with the steps so far in its `.run`.
    """
    base = Context(question, customer, llm=llm)
    assigned = _assign(plan, workers, max_tasks)
    run = Run(base.question, plan=plan)
    finished: dict[int, Step] = {}

    def do(index: int, previous: Sequence[Step]) -> Step:
        task, worker = assigned[index]
        finished[index] = step = run_step(worker, task, Context(question, customer, previous, base.llm))
        if on_step:
            on_step(step)
        return step

    try:
        if concurrent:
            run_together(do, [_waits(task, worker) for task, worker in assigned])
        else:
            for index in range(len(assigned)):
                do(index, list(finished.values()))
        run.steps = [finished[index] for index in sorted(finished)]
        _reply(run, base.llm)
    except StopError as error:
        run.steps = [finished[index] for index in sorted(finished)]
        error.run = run
        if run.steps:
            error.add_note(say("run.kept", steps="\n".join(f"- {step.summary}" for step in run.steps)))
        raise
    return run


def run_step(worker: Worker, task: Any, ctx: Context) -> Step:
    raise_if_stopped()
    with measure() as cost:
        try:
            return Step(task, worker(task, ctx), cost)
        except StopError:
            raise
        except Exception as error:  # a learner's worker may raise anything, and the other steps still count
            why = str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
            return Step(task, WorkerResult(why, ok=False), cost)


def _assign(plan: Any, workers: Mapping[Any, Worker], max_tasks: int) -> list[tuple[Any, Worker]]:
    """Each task with its worker, before anything runs. Learners retype the classes, so values are matched."""
    tasks = getattr(plan, "tasks", None)
    if not isinstance(tasks, list | tuple) or not all(
        hasattr(t, "task_type") and hasattr(t, "instruction") for t in tasks
    ):
        raise InputError(say("run.not_a_plan", kind=type(plan).__name__))
    if not isinstance(max_tasks, int) or not isinstance(workers, Mapping):
        raise InputError(say("run.bad_options"))
    if len(tasks) > max_tasks:
        raise InputError(say("run.too_many", count=len(tasks), limit=max_tasks))
    by_value = {value_of(kind): worker for kind, worker in workers.items()}
    for task in tasks:
        if not callable(by_value.get(value_of(task.task_type))):
            raise InputError(say("run.no_worker", kind=value_of(task.task_type)))
    return [(task, by_value[value_of(task.task_type)]) for task in tasks]


def _waits(task: Any, worker: Worker) -> bool:
    # A ticket cannot be taken back, so it never trusts the flag.
    ticket = worker is worker_ticket or value_of(task.task_type) == TaskType.TICKET.value
    return ticket or bool(getattr(task, "depends_on_previous", True))


def _reply(run: Run, llm: LLM) -> None:
    with measure() as run.reply_cost:
        try:
            run.answer = write_reply(run.question, run.steps, llm)
        except StopError:
            raise
        except CourseError as error:
            run.answer, run.note = plain_reply(run.steps), say("run.plain_reply", why=error)
