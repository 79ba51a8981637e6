"""Every solution, with each line or argument dropped and each pair of arguments swapped, must fail its check."""

import ast
import copy
import time

import pytest

from helpers import check
from helpers.course.exercises import kit
from helpers.course.lessons.source import lessons
from tests.support.lessons import cells_of, run_cell

# Mutants that are still right answers: the text that was dropped or swapped.
HARMLESS = {
    "01b": ["'주문조회'"],
    "04e": ["-return ctx.shop", "-ctx.customer"],  # the worker that is given
    "07b": ["-r.text"],
    "07c": ["-number", "-'depends_on_previous'", "-task.instruction"],  # how a problem is described
    "11a": ["-1"],
    "08a": ["strict=True"],
    "08b": ["max(1, len(tasks))"],
    "14e": ["-encoding="],
    "14f": ["-encoding="],
}


def mutants(code):
    tree = ast.parse(code)
    for at, node in enumerate(ast.walk(tree)):
        for name in ("body", "args", "keywords", "elts"):
            items = getattr(node, name, None)
            if node is tree or not isinstance(items, list) or isinstance(node, ast.arguments):
                continue
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "check":
                continue
            edits = [(f"-{ast.unparse(item)}", items[:n] + items[n + 1 :]) for n, item in enumerate(items)]
            if name == "args" and len(items) > 1:
                edits.append((f"~{ast.unparse(node)}", [items[1], items[0], *items[2:]]))
            for label, new in edits:
                changed = copy.deepcopy(tree)
                setattr(list(ast.walk(changed))[at], name, new or ([ast.Pass()] if name == "body" else []))
                yield label, ast.unparse(changed)


@pytest.mark.parametrize("number", [path.name[:2] for path in lessons()])
def test_no_wrong_mutant_passes(number, monkeypatch, tmp_path):
    monkeypatch.setattr(kit, "SECONDS", 3)
    names, passed = {"__name__": "__main__"}, []
    cells = cells_of(number, experiments=False)
    last = max(at for at, cell in enumerate(cells) if "solution" in cell.versions)
    for cell in cells[: last + 1]:
        for label, code in mutants(cell.versions.get("solution", "")):
            # Lesson 14's solutions edit files, so each mutant starts from the same ones.
            files = {path: path.read_bytes() for path in tmp_path.rglob("*_desk/*.*")}
            try:
                verdict = run_cell(code, dict(names))
            except Exception:  # the cell itself fails, before any check
                continue
            finally:
                for path in tmp_path.rglob("*_desk/*.*"):
                    path.write_bytes(files[path]) if path in files else path.unlink()
            if verdict and not any(text in label for text in HARMLESS.get(cell.id[3:], ())):
                passed.append(f"{cell.id} {label}")
        if "raises" not in cell.flags:
            run_cell(cell.versions.get("solution", cell.versions["code"]), names)
    assert not passed, "\n".join(passed)


def test_an_endless_loop_that_prints_gets_a_verdict(capsys):
    def calls(plan):
        while True:
            print("x" * 1000)

    started = time.monotonic()
    assert check("05c", calls).reason == "check.endless"
    assert time.monotonic() - started < 10 and capsys.readouterr().out == ""
