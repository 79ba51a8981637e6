"""What the course adds to the bare SDK, on a loopback server: python -m benchmarks.overhead"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from google import genai
from google.genai import types

from helpers import Plan, make_plan
from helpers.course.exercises.kit import plan_of, task_data
from helpers.planning.planner import PROMPT, SYSTEM
from tests.support.server import KEY, Server, gemini_reply

QUESTION = "지난주에 산 운동화, 검정 270으로 교환되나요?"


def race(name: str, bare: Callable[[], object], ours: Callable[[], object], rounds: int) -> None:
    """Turn about, so that a busy moment falls on both; medians, so that it decides nothing."""
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(rounds):
        for work, taken in zip((bare, ours), times, strict=True):
            started = time.perf_counter()
            work()
            taken.append(time.perf_counter() - started)
    first, second = (statistics.median(taken[1:]) * 1000 for taken in times)
    print(f"{name}: SDK {first:.2f} ms, course {second:.2f} ms, {second / first:.2f}x")


def main() -> None:
    plan = plan_of(task_data("주문조회"), task_data("정책확인"), task_data("재고확인", True))
    with Server(gemini_reply(plan.model_dump_json())) as server:
        llm = server.gemini()
        client = genai.Client(
            api_key=KEY, vertexai=False, http_options=types.HttpOptions(base_url=server.url)
        )

        def bare() -> object:
            config = types.GenerateContentConfig(
                system_instruction=SYSTEM, response_mime_type="application/json", response_schema=Plan
            )
            contents = PROMPT.format(question=QUESTION)
            return client.models.generate_content(model=llm.model, contents=contents, config=config).parsed

        if not bare() == make_plan(QUESTION, llm) == plan:
            raise SystemExit("The two calls do not return the same plan.")
        race("make_plan", bare, lambda: make_plan(QUESTION, llm), 1000)

        def python(code: str) -> Callable[[], object]:
            env = os.environ | {
                "GEMINI_API_KEY": KEY,
                "GOOGLE_GEMINI_BASE_URL": server.url,
                "HARU_ENGINE": "gemini",
            }
            return lambda: subprocess.run([sys.executable, "-c", code], env=env, check=True)

        race(
            "start-up",
            python("from google import genai; genai.Client()"),
            python("import helpers; helpers.connect()"),
            16,
        )


if __name__ == "__main__":
    main()
