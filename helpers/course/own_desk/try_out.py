"""What `run_alone` runs in a copy of the desk's folder: a labelled case or two for each task type.

It prints what became of each worker. It never says yes, so no action is carried out.
"""

import importlib
import json
import runpy
import sys
from pathlib import Path
from typing import Any


def try_out(user: str, database: str, live: bool) -> dict[str, Any]:
    domain: Any = importlib.import_module("domain")
    pattern, domain.DATABASE = importlib.import_module("pattern"), Path(database)
    model = pattern.connect() if live else pattern.Scripted()
    pattern.Conversation(domain, user, model)
    lines = Path("cases.jsonl").read_text(encoding="utf-8-sig").splitlines()
    cases = [json.loads(line) for line in lines if line.strip()]
    unreached, errors, replies = list(domain.WORKERS), list[str](), []
    for kind in domain.WORKERS if live else ():
        for text in [case["text"] for case in cases if kind in (case["label"] or [])][:2]:
            if kind in unreached and not errors:
                chat = pattern.Conversation(domain, user, model)
                replies.append([text, chat.send(text)])
                planned = [task["task_type"] for task in chat.turn["plan"] or []]
                errors += chat.turn["errors"]
                while chat.asking:
                    replies.append(["1", chat.send("1")])
                    errors += chat.turn["errors"]
                unreached = [name for name in unreached if name not in planned]
    return {"replies": replies, "errors": errors, "unreached": unreached}


if __name__ == "__main__":
    on_copies = runpy.run_path(str(Path(__file__).with_name("copies.py")))["on_copies"]
    sys.modules["helpers"] = None  # type: ignore[assignment]
    sys.path.insert(0, str(Path.cwd()))
    with on_copies(Path.cwd().parent):
        print("\n" + json.dumps(try_out(sys.argv[1], sys.argv[2], sys.argv[3] == "live")))
