"""Scripted replies for lesson 14's desk, and edits to its files."""

FIRST = {"number": 1}


def task(task_type, **arguments):
    return {"task_type": task_type, **arguments}


def plan(*tasks):
    return {"tasks": tasks}


def edit(desk, old, new, name="domain.py"):
    file = desk.folder / name
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")
