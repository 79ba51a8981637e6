"""Learners' answers to the exercises of lessons 00-05: id -> [(should_pass, why, cell_source)].

Model-written and model-labelled from the learner notebooks alone, without sight of the checks.
"""

from textwrap import dedent, indent

ANSWERS = {}


def _exercise(id, args, *answers, before=""):
    ANSWERS[id] = [
        (ok, why, f'{before}{dedent(body).strip()}\n\n\ncheck("{id}", {args})') for ok, why, body in answers
    ]


_exercise(
    "00a",
    "engine",
    (True, "the name in quotes", 'engine = "local"'),
    (
        True,
        "looked up in a copy of the table",
        """
        table = {"HARU_RECORDINGS": "replay", "HARU_BASE_URL": "local", "GEMINI_API_KEY": "gemini"}
        engine = next(name for key, name in table.items() if key in {"GEMINI_API_KEY", "HARU_BASE_URL"})
    """,
    ),
    (True, "the right name, capitalised", "engine = 'Local'"),
    (False, "thinks that the key wins", 'engine = "gemini"'),
    (False, "takes the first row, which does not apply", 'engine = "replay"'),
    (False, "gives the setting, not the engine", 'engine = "HARU_BASE_URL"'),
    (False, "gives the notebook's default", 'engine = "demo"'),
)

_exercise(
    "00b",
    "sound",
    (True, "a list, as shown", "sound = [1, 3]"),
    (True, "the other order", "sound = [3, 1]"),
    (
        True,
        "filtered from verdicts",
        "sound = [n for n, ok in enumerate([True, False, True, False], 1) if ok]",
    ),
    (True, "a tuple", "sound = 1, 3"),
    (False, "copies the example", "sound = [1, 2]"),
    (False, "misses 3", "sound = [1]"),
    (False, "concludes something about Gemini", "sound = [1, 3, 4]"),
    (False, "lists those that do not follow", "sound = [2, 4]"),
)

_exercise(
    "01a",
    "parse",
    (
        True,
        "sorted pairs, as suggested",
        """
        def parse(text):
            pairs = [(text.find(word), task) for word, task in KEYWORDS.items() if word in text]
            return [task for _, task in sorted(pairs)]
    """,
    ),
    (
        True,
        "a regular expression, without repeats",
        """
        import re

        def parse(text):
            return list(dict.fromkeys(KEYWORDS[w] for w in re.findall("|".join(KEYWORDS), text)))
    """,
    ),
    (
        True,
        "walks through the text",
        """
        def parse(text):
            found = []
            for i in range(len(text)):
                for word, task in KEYWORDS.items():
                    if text.startswith(word, i) and task not in found:
                        found.append(task)
            return found
    """,
    ),
    (
        True,
        "sorts read_plan's result",
        """
        def parse(text):
            return sorted(read_plan(text), key=lambda task: text.index(task[:2]))
    """,
    ),
    (
        False,
        "keeps absent words, found at -1",
        """
        def parse(text):
            return [task for _, task in sorted((text.find(w), task) for w, task in KEYWORDS.items())]
    """,
    ),
    (
        False,
        "drops a word at position 0",
        """
        def parse(text):
            return [t for p, t in sorted((text.find(w), t) for w, t in KEYWORDS.items()) if p > 0]
    """,
    ),
    (
        False,
        "repeats a task",
        """
        import re

        def parse(text):
            return [KEYWORDS[w] for w in re.findall("|".join(KEYWORDS), text)]
    """,
    ),
    (
        False,
        "orders by the last mention",
        """
        def parse(text):
            return [t for _, t in sorted((text.rfind(w), t) for w, t in KEYWORDS.items() if w in text)]
    """,
    ),
)

_exercise(
    "01b",
    "read_plan, sentence, meaning",
    (
        True,
        "a negation, in mixed languages",
        'sentence = "Do not file a 티켓, only read the 정책"\nmeaning = ["정책확인"]',
    ),
    (True, "a synonym with no keyword", 'sentence = "창고에 몇 개 남았는지 본다"\nmeaning = ["재고확인"]'),
    (True, "nothing is to be done", 'sentence = "No 티켓 is needed"\nmeaning = []'),
    (
        True,
        "the parser gets the order wrong",
        'sentence = "First the 정책, then the 주문"\nmeaning = ["정책확인", "주문조회"]',
    ),
    (False, "the parser reads it rightly", 'sentence = "재고를 확인한다"\nmeaning = ["재고확인"]'),
    (
        False,
        "gives the parser's reading as the meaning",
        'sentence = "Skip the 티켓"\nmeaning = read_plan(sentence)',
    ),
    (False, "lists keywords, not tasks", 'sentence = "Skip the 재고, find the 주문"\nmeaning = ["주문"]'),
    (False, "the meaning is prose", 'sentence = "Skip the 정책"\nmeaning = "do not check the policy"'),
)

_exercise(
    "02a",
    "UrgentTask",
    (
        True,
        "as in the lesson",
        """
        class UrgentTask(BaseModel):
            task_type: TaskType
            instruction: str = Field(description="What to check, in one sentence")
            urgent: bool = Field(description="Whether it must be done today")
    """,
    ),
    (
        True,
        "Annotated, in Korean",
        """
        from typing import Annotated

        class UrgentTask(BaseModel):
            task_type: TaskType
            instruction: Annotated[str, Field(description="담당자가 할 일")]
            urgent: Annotated[bool, Field(description="급한 일인지 여부")]
    """,
    ),
    (
        True,
        "a Literal of the four values, and Field(...)",
        """
        from typing import Literal

        class UrgentTask(BaseModel):
            task_type: Literal["주문조회", "정책확인", "재고확인", "티켓생성"]
            instruction: str = Field(..., description="The job to do")
            urgent: bool = Field(..., description="True if it cannot wait")
    """,
    ),
    (
        False,
        "no fence on the type",
        """
        class UrgentTask(BaseModel):
            task_type: str
            instruction: str = Field(description="What to check")
            urgent: bool = Field(description="Whether it is urgent")
    """,
    ),
    (
        False,
        "comments for descriptions",
        """
        class UrgentTask(BaseModel):
            task_type: TaskType
            instruction: str  # what to check
            urgent: bool  # whether it is urgent
    """,
    ),
    (
        False,
        "the descriptions became defaults",
        """
        class UrgentTask(BaseModel):
            task_type: TaskType
            instruction: str = Field("What to check")
            urgent: bool = Field("Whether it is urgent")
    """,
    ),
    (
        False,
        "urgent is text",
        """
        class UrgentTask(BaseModel):
            task_type: TaskType
            instruction: str = Field(description="What to check")
            urgent: str = Field(description="true or false")
    """,
    ),
)

_exercise(
    "02b",
    "accepted",
    (True, "filled in", 'accepted = {"refund": False, "member_name": False, "empty": True, "nine": True}'),
    (
        True,
        "dict(), in another order",
        "accepted = dict(nine=True, empty=True, refund=False, member_name=False)",
    ),
    (
        True,
        "found by trying",
        """
        def passes(kinds):
            try:
                Plan(tasks=[{"task_type": k, "instruction": "x", "depends_on_previous": False} for k in kinds])
            except ValidationError:
                return False
            return True

        accepted = {"refund": passes(["환불실행"]), "member_name": passes(["ORDER_LOOKUP"]),
                    "empty": passes([]), "nine": passes(["주문조회"] * 9)}
    """,
    ),
    (
        False,
        "thinks that 1 to 4 is enforced",
        'accepted = {"refund": False, "member_name": False, "empty": False, "nine": False}',
    ),
    (
        False,
        "thinks that a member's name passes",
        'accepted = {"refund": False, "member_name": True, "empty": True, "nine": True}',
    ),
    (
        False,
        "thinks that an empty plan fails",
        'accepted = {"refund": False, "member_name": False, "empty": False, "nine": True}',
    ),
    (False, "leaves a gap", 'accepted = {"refund": False, "member_name": False, "empty": ..., "nine": True}'),
)


def _call(config, contents, result):
    return (
        f"def plan_for(question):\n    config = {config}\n"
        f"    r = client.models.generate_content(model=MODEL, contents={contents}, config=config)\n"
        f"    return {result}"
    )


_JSON = 'types.GenerateContentConfig(response_mime_type="application/json", response_schema=Plan)'
_exercise(
    "03a",
    "plan_for",
    (
        True,
        "as in the lesson",
        _call(
            _JSON.replace("(", "(system_instruction=SYSTEM, "),
            'f"Plan the tasks.\\n문의: {question}"',
            "r.parsed",
        ),
    ),
    (True, "the bare inquiry, with no system instruction", _call(_JSON, "question", "r.parsed")),
    (
        True,
        "a dict for config, a list for contents",
        _call(
            '{"response_mime_type": "application/json", "response_schema": Plan}',
            '["Plan this:", question]',
            "r.parsed",
        ),
    ),
    (True, "parses the text itself", _call(_JSON, "question", "Plan.model_validate_json(r.text)")),
    (False, "returns text", _call(_JSON, "question", "r.text")),
    (False, "forgets the f, so the inquiry is not sent", _call(_JSON, '"문의: {question}"', "r.parsed")),
    (
        False,
        "no schema",
        _call('types.GenerateContentConfig(response_mime_type="application/json")', "question", "r.parsed"),
    ),
    (
        False,
        "does not ask for JSON",
        _call("types.GenerateContentConfig(response_schema=Plan)", "question", "r.parsed"),
    ),
)

_exercise(
    "03b",
    "seen",
    (True, "a list", 'seen = ["inquiry", "system_instruction", "descriptions", "enum_values"]'),
    (
        True,
        "a set, in another order",
        'seen = {"enum_values", "descriptions", "inquiry", "system_instruction"}',
    ),
    (
        True,
        "by striking out",
        """
        everything = "inquiry system_instruction descriptions enum_values member_names comments orders".split()
        seen = [x for x in everything if x not in ("member_names", "comments", "orders")]
    """,
    ),
    (False, "forgets the schema", 'seen = ["inquiry", "system_instruction"]'),
    (
        False,
        "adds the Python names",
        'seen = ["inquiry", "system_instruction", "descriptions", "enum_values", "member_names"]',
    ),
    (
        False,
        "adds the shop's data",
        'seen = ["inquiry", "system_instruction", "descriptions", "enum_values", "orders"]',
    ),
    (False, "copies the example", 'seen = ["inquiry", "comments"]'),
)


def _fifth(
    workers, kind="TaskType", base="BaseModel", rest="    instruction: str\n    depends_on_previous: bool\n"
):
    return (
        f"class MyTask({base}):\n    task_type: {kind}\n{rest}\n\n"
        f"class MyPlan(BaseModel):\n    tasks: list[MyTask]\n\n\n{workers}"
    )


_ALL = "my_workers = {**WORKERS, TaskType.MEMBER: worker_member}"
_exercise(
    "04e",
    "MyPlan, my_workers",
    (True, "extends WORKERS", _fifth(_ALL)),
    (
        True,
        "writes the mapping out",
        _fifth(
            "my_workers = {\n    TaskType.ORDER_LOOKUP: worker_order,\n    TaskType.POLICY_CHECK: worker_policy,\n"
            "    TaskType.STOCK_CHECK: worker_stock,\n    TaskType.TICKET: worker_ticket,\n    TaskType.MEMBER: worker_member,\n}"
        ),
    ),
    (
        True,
        "inherits from PlanTask, overrides the type, and zips",
        _fifth(
            "my_workers = dict(zip(TaskType, [*WORKERS.values(), worker_member]))", base="PlanTask", rest=""
        ),
    ),
    (
        True,
        "a plain string as the key, which equals the member",
        _fifth('my_workers = WORKERS | {"회원조회": worker_member}'),
    ),
    (
        False,
        "inherits the old enum",
        "class MyTask(PlanTask): ...\n\n\nclass MyPlan(BaseModel):\n    tasks: list[MyTask]\n\n\n" + _ALL,
    ),
    (False, "only the new worker", _fifth("my_workers = {TaskType.MEMBER: worker_member}")),
    (False, "no fence", _fifth(_ALL, kind="str")),
    (
        False,
        "maps the fifth type to the wrong worker",
        _fifth("my_workers = {**WORKERS, TaskType.MEMBER: worker_order}"),
    ),
    before='def worker_member(task, ctx):\n    return ctx.shop.customer(ctx.customer)["name"]\n\n\n',
)


def _paid(field, ending, setup=""):
    return (
        "def worker_paid(task, ctx):\n"
        '    paid = {order["product"]: order["amount"] for order in ctx.shop.orders(ctx.customer)}\n'
        f"{setup}\n    class Query(BaseModel):\n        product: {field}\n\n"
        '    config = types.GenerateContentConfig(response_mime_type="application/json", response_schema=Query)\n'
        "    query = client.models.generate_content(model=MODEL, contents=ctx.question, config=config).parsed\n"
        + indent(ending, "    ")
    )


_NONE = 'if query.product not in paid:\n    return "I found no such order."\n'
_COST = 'return f"{query.product} cost {paid[query.product]} won."'
_exercise(
    "04f",
    "worker_paid",
    (
        True,
        "as in the lesson, in Korean",
        _paid(
            'Literal[*paid, "없음"]',
            'if query.product == "없음":\n    return "주문을 찾지 못했습니다."\nreturn f"{query.product} 결제 금액은 {paid[query.product]}원입니다."',
        ),
    ),
    (
        True,
        "English, its own word for none, and a thousands comma",
        _paid(
            'Literal["none of these", *paid]',
            'amount = paid.get(query.product)\nreturn f"You paid ₩{amount:,} for {query.product}." if amount else "Sorry, nothing matched."',
        ),
    ),
    (True, "None for none", _paid("Literal[*paid] | None", _NONE + _COST)),
    (
        True,
        "a real enum",
        _paid(
            "Product",
            'name = query.product.value\nif name == "none":\n    return "No such order."\nreturn "%s: you paid %s won." % (name, paid[name])',
            setup='    Product = enum.Enum("Product", {f"P{i}": p for i, p in enumerate([*paid, "none"])}, type=str)\n',
        ),
    ),
    (False, "free text, so no fence", _paid("str", _NONE + _COST)),
    (False, "the model cannot choose none", _paid("Literal[*paid]", _COST)),
    (False, "none is offered and not handled", _paid('Literal[*paid, "없음"]', _COST)),
    (
        False,
        "does not name the product",
        _paid('Literal[*paid, "없음"]', _NONE + 'return f"It cost {paid[query.product]} won."'),
    ),
)

_SAFE = """
def execute_safely(plan, question, workers, customer="C001"):
    steps = []
    for task in plan.tasks:
        worker = workers[task.task_type]
        try:
            result = worker(task, Context(question, customer, previous=steps))
        except Exception as error:
            result = WorkerResult(str(error), ok=False)
        steps.append(Step(task, result))
    return steps
"""
_exercise(
    "05a",
    "execute_safely",
    (True, "as the text says", _SAFE),
    (
        True,
        "an inner function, and a new list each time",
        """
        def execute_safely(plan, question, workers, customer="C001"):
            def attempt(task, before):
                try:
                    return workers[task.task_type](task, Context(question, customer=customer, previous=before))
                except Exception as error:
                    return WorkerResult(str(error), ok=False)

            done = []
            for task in plan.tasks:
                done = done + [Step(task, attempt(task, done))]
            return done
    """,
    ),
    (
        True,
        "try, except, else, with a copy of the steps",
        """
        def execute_safely(plan, question, workers, customer="C001"):
            steps = []
            for task in plan.tasks:
                ctx = Context(question, customer, previous=list(steps))
                try:
                    result = workers[task.task_type](task, ctx)
                except Exception as e:
                    print("failed:", e)
                    steps.append(Step(task, WorkerResult(f"{e}", ok=False)))
                else:
                    steps.append(Step(task, result))
            return steps
    """,
    ),
    (False, "uses the global WORKERS", _SAFE.replace("workers[", "WORKERS[")),
    (False, "the failed step is dropped", _SAFE.replace("ok=False)", "ok=False)\n            continue")),
    (False, "the failure is not marked", _SAFE.replace(", ok=False", "")),
    (False, "earlier steps are not passed on", _SAFE.replace(", previous=steps", "")),
    before="from helpers import WorkerResult\n\n\n",
)

_exercise(
    "05c",
    "calls",
    (True, "the Planner, and one for each task", "def calls(plan):\n    return 1 + len(plan.tasks)"),
    (
        True,
        "counts in a loop",
        "def calls(plan):\n    n = 1\n    for task in plan.tasks:\n        n += 1\n    return n",
    ),
    (True, "a lambda with sum", "calls = lambda plan: sum((1 for _ in plan.tasks), start=1)"),
    (False, "forgets the Planner", "def calls(plan):\n    return len(plan.tasks)"),
    (False, "counts a call for the reply", "def calls(plan):\n    return len(plan.tasks) + 2"),
    (
        False,
        "counts each type once",
        "def calls(plan):\n    return 1 + len({task.task_type for task in plan.tasks})",
    ),
    (False, "the example's number", "def calls(plan):\n    return 3"),
)
