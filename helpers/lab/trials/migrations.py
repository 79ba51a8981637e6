"""The versions of trials.sqlite3. Each step runs once, so no reader has to know of an older one."""

import json
import sqlite3
from collections.abc import Callable

from ...engines.gemini import ACCOUNT_LIMITED
from ...engines.shared.engine import Json
from ...engines.shared.recordings import FORMAT

_V1_TRIALS = (
    "CREATE TABLE trials (key TEXT, round INTEGER, date TEXT, engine TEXT, model TEXT, result TEXT,"
    " PRIMARY KEY (key, round))"
)
_V2_SAMPLES_AND_EXPERIMENTS = (
    "CREATE TABLE IF NOT EXISTS rounds (round INTEGER PRIMARY KEY, experiment TEXT, finished INTEGER);"
    "CREATE TABLE samples (id INTEGER PRIMARY KEY, key TEXT, round INTEGER, date TEXT, engine TEXT,"
    " model TEXT, result TEXT, exchanges TEXT, shared TEXT);"
    "INSERT INTO samples SELECT NULL, *, '[]', NULL FROM trials ORDER BY rowid;"
    "DROP TABLE trials;"
    "CREATE INDEX samples_by_key ON samples (key);"
    "CREATE INDEX samples_by_shared ON samples (shared);"
    "CREATE TABLE experiments (id TEXT PRIMARY KEY, date TEXT, design TEXT, keys TEXT)"
)


def _v4_entries_and_whole_designs(db: sqlite3.Connection) -> None:
    temperatures: Json = {}
    for row in db.execute("SELECT * FROM experiments").fetchall():
        design = _whole_design(json.loads(row["design"]))
        db.execute("UPDATE experiments SET design = ? WHERE id = ?", (json.dumps(design), row["id"]))
        if len(used := {variant["model"]["temperature"] for variant in design["variants"].values()}) == 1:
            temperatures |= dict.fromkeys(json.loads(row["keys"]), used.pop())
    for (number,) in db.execute("SELECT id FROM samples").fetchall():
        row = db.execute("SELECT * FROM samples WHERE id = ?", (number,)).fetchone()
        result, exchanges = json.loads(row["result"]), json.loads(row["exchanges"])
        # Version 1 kept no text when a validator crashed. And a limited account's refusal was taken for a reply.
        lost = result["cause"] == "invalid" and not result["outcome"] and not exchanges
        if lost or ACCOUNT_LIMITED in result["error"]:
            result["status"] = "missing"
        about = {"format": FORMAT, "version": 1, "status": 200} | {
            k: row[k] for k in ("engine", "model", "date")
        }
        if temperatures.get(row["key"]) is not None:
            about["temperature"] = temperatures[row["key"]]
        entries = [about | exchange for exchange in exchanges]
        db.execute(
            "UPDATE samples SET result = ?, exchanges = ? WHERE id = ?",
            (json.dumps(result), json.dumps(entries), number),
        )
    db.execute("ALTER TABLE samples RENAME COLUMN exchanges TO replies")


def _whole_design(design: Json) -> Json:
    for variant in design["variants"].values():
        name, model, cap, temperature = [*variant["model"], None][:4]
        variant["model"] = {
            "name": name,
            "model": model,
            "max_tokens": cap,
            "temperature": temperature,
            "temperature_ignored": variant.pop("temperature") != temperature,
            "address": variant.pop("server"),
        }
        # Version 2 did not say whether a class was the course's own Topics. No other had that name and its tasks.
        variant.setdefault("tuned", variant["schema"].get("title") == "Topics" and _has_tuned_topics(variant))
        variant |= {"given": False, "names": {}}
    return {"field": None} | design


def _has_tuned_topics(variant: Json) -> bool:
    return "can_i_return_mine" in json.dumps(variant["schema"].get("properties", {}).get("topics"))


VERSIONS: tuple[str | Callable[[sqlite3.Connection], None], ...] = (
    _V1_TRIALS,
    _V2_SAMPLES_AND_EXPERIMENTS,
    "",  # version 3 has the same tables, and more in a design
    _v4_entries_and_whole_designs,
)
