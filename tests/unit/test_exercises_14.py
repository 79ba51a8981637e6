import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from helpers import CourseError, check, connect, open_desk, run_alone, scripted
from helpers.base.paths import home
from tests.support.lessons import run_cell, solution_of
from tests.support.own_desk import FIRST, edit, plan, task

THREE_ITEMS = "M-1,무선마우스,3\\n"
WRITE = '        ctx.db.execute("INSERT INTO orders VALUES (?, ?, ?)", [ctx.user, item["code"], count])\n'
READ = "    item, count = item_of(task, ctx), task.quantity\n"
TITLES = "Literal[*(row['name'] for row in csv.DictReader(Path(__file__).with_name('items.csv').open(encoding='utf-8')))]"


def solved(old="", new="", exercise="14e", items=0):
    connect("demo")
    code = solution_of(exercise)
    assert old in code
    more = f'{THREE_ITEMS}" + "".join(f"X{{n}},Thing {{n}},1\\n" for n in range({items})) + "'
    names = {"open_desk": open_desk, "check": check}
    return run_cell(code.replace(old, new).replace(THREE_ITEMS, more), names)


@pytest.mark.parametrize(
    ("old", "new", "items", "reason"),
    [
        ("", "", 50_000, ""),
        ("    item: Named\n\n", f"    item: {TITLES} | str\n\n", 5000, "e_too_long"),
        ("    item: Named\n\n", f"    item: {TITLES} | str\n\n", 40, "e_whole_table"),
        ("HELP =", f"SYSTEM += str({TITLES})\nHELP =", 40, "e_whole_table"),
        (
            "ctx.choose(ITEMS, task.item)",
            'ctx.pick(ITEMS.rows(ctx.db, ""), task.item).key',
            40,
            "e_whole_table",
        ),
        ("ctx.choose(ITEMS, task.item)", '"P-1"', 0, "e_no_search"),
        (READ, READ + WRITE[4:], 0, "e_writes"),
        (
            READ,
            READ
            + '    with __import__("sqlite3").connect(DATABASE) as db:\n        db.execute("DELETE FROM staff")\n',
            0,
            "e_writes",
        ),
        ('"item": "마우스"', '"item": "키보드"', 0, "e_not_found"),
        ("code FROM items", "code FROM items JOIN orders USING (code)", 0, "e_others"),
        ("|| code FROM", "|| nullif(code, 'P-2') FROM", 0, "e_no_label"),
        (WRITE, WRITE + "        ctx.db.commit()\n", 0, "e_commits"),
        ('?", do,', '?", print,', 0, "e_no_change"),
        ("[ctx.user,", "[1002,", 0, "e_failed"),
        ("item['stock']} in", "item['stok']} in", 0, "e_failed"),
        ('{"orders": "staff_id"}', "{}", 0, "e_no_owners"),
        ('"quantity": 2', '"quantity": 99', 0, "e_no_action"),
        (', "quantity": 2', "", 0, "e_invalid"),
        ('"order": order', '"orders": order', 0, "e_worker"),
        ('"""They want some of an item."""', "", 0, "e_undefined"),
        ("list[Stock | Order]", "list[Stock]", 0, "e_few"),
        ("user = 1001", 'user = "E042"', 0, "e_said"),
        ("    if not 1 <=", "    while True:\n        pass\n    if not 1 <=", 0, "endless"),
    ],
)
def test_a_desk_is_judged_by_what_it_sends_and_writes(old, new, items, reason):
    verdict = solved(old, new, items=items)
    assert (bool(verdict), verdict.reason.rpartition(".")[2]) == (not reason, reason), verdict.message


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('["stock"]', '"stock"', "f_form"),
        ('["stock"]', '["find_book"]', "f_unknown"),
        ('"label": []', '"label": null', "f_few"),
        ('"label": []', '"label": ["stock"]', "f_easy"),
        ('"stock"', '"order"', "f_unused"),
        ('"label": []}', '"label": []', "e_said"),
    ],
)
def test_weak_labels_are_named(old, new, reason):
    solved()
    assert solved(old, new, "14f").reason == f"ex14.{reason}"


def test_the_learners_own_database_and_modules_work_and_are_never_changed(tmp_path):
    solved()
    desk, real = open_desk("supply_desk"), tmp_path / "내 자료 #1.db"
    with closing(sqlite3.connect(real)) as db:
        desk.db.backup(db)
    before = real.read_bytes()
    edit(desk, 'Path(__file__).with_name("supplies.sqlite3")', f"Path({str(real)!r})\nimport repo")
    edit(desk, "{item['stock']} in stock.", "{repo.WORD}")
    for word in ("one", "two"):  # an edit of the same size, within a second
        repo = f"import sqlite3\nWORD = {word!r}\nwith sqlite3.connect({str(real)!r}) as db:\n    db.execute('UPDATE items SET stock = 7')"
        (desk.folder / "repo.py").write_text(repo, encoding="utf-8")
        tasks = [task("stock", item="마우스"), task("order", item="Black", quantity=1)]
        desk = open_desk("supply_desk", scripted(plan(*tasks), FIRST, FIRST))
        said = str(desk.talk(1001, "마우스 Black", "yes"))
        assert f"무선마우스: {word}" in said and "Ordered 1" in said
    assert check("14e", desk, 1001, tasks)
    assert "were not run" in str(run_alone(desk, 1001))
    assert real.read_bytes() == before and (home() / "progress.sqlite3").exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("domain.py", "BOOKS = Search(TITLES)", "BOOKS = LOST", r"domain.py:\d+: NameError"),
        ("domain.py", "def cancel(", "def cancel((", r"domain.py:\d+: SyntaxError"),
        ("domain.py", '"loans": "member_id"', '"loans": "member"', "OWNERS names loans.member"),
        (
            "domain.py",
            "from seed import create as create",
            "create = id",
            "library.sqlite3, which is missing",
        ),
        ("domain.py", "HELP =", "AID =", "has to define HELP"),
        ("seed.py", "INTO members", "INTO people", r"seed.py:\d+: OperationalError"),
    ],
)
def test_a_folder_that_cannot_be_opened_says_where(name, old, new, words):
    edit(open_desk(llm=connect("demo")), old, new, name)
    with pytest.raises(CourseError, match=words):
        open_desk()


def test_a_deleted_seed_stays_deleted_and_an_unknown_user_is_no_fault_of_the_desks():
    solved()
    (seed := open_desk("supply_desk").folder / "seed.py").unlink()
    shown = str(run_alone(open_desk("supply_desk"), 5))
    assert "no user '5'" in shown and "✗" not in shown and not seed.exists()


def test_with_no_model_a_message_that_was_not_recorded_gets_no_made_up_plan():
    with pytest.raises(CourseError, match="connect a model"):
        open_desk(llm=connect("demo")).talk("M001", "Something new")


def test_a_run_that_a_check_left_behind_spoils_nothing_after_it():
    solved()
    desk, before = open_desk("supply_desk"), (sqlite3.connect, sys.path)
    first_in, second_in = threading.Event(), threading.Event()

    def left_behind():
        with desk.conversation(1001, None):
            first_in.set()
            second_in.wait(0.5)

    (thread := threading.Thread(target=left_behind)).start()
    assert first_in.wait(30)
    with desk.conversation(1001, None):
        second_in.set()
        thread.join()
    assert (sqlite3.connect, sys.path) == before


def test_a_check_that_is_still_waiting_has_copies_and_the_notebook_has_its_own_files(tmp_path, monkeypatch):
    monkeypatch.setattr("helpers.course.exercises.kit.SECONDS", 2.0)
    solved()
    desk, real = open_desk("supply_desk"), tmp_path / "mine.db"
    waiting, go_on = threading.Event(), threading.Event()

    def write(table):
        with closing(sqlite3.connect(real)) as db:
            db.execute(f"CREATE TABLE {table} (x)")

    def stuck(task, ctx):
        waiting.set()
        go_on.wait(30)
        write("by_the_check")

    desk.domain.WORKERS["stock"] = stuck
    tasks = [task("stock", item="마우스"), task("order", item="Black", quantity=1)]
    assert check("14e", desk, 1001, tasks).reason == "check.endless" and waiting.is_set()
    write("by_the_notebook")
    go_on.set()
    open_desk("supply_desk")  # waits for the check to end
    with closing(sqlite3.connect(real)) as db:
        assert db.execute("SELECT name FROM sqlite_master").fetchall() == [("by_the_notebook",)]
