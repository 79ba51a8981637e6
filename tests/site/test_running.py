"""The lessons in the browser's own Python. Each notebook starts a kernel, so a test does much with one."""

import json
import os
import re
import time

import pytest

from helpers.base.paths import COURSE, NOTEBOOKS
from tests.support.server import KEY, by_practice_rules, gemini_error, gemini_reply, quota_error
from tests.support.site import PLAIN, visit

pytestmark = pytest.mark.browser
CONNECT = 'from helpers import connect, make_plan, show; connect(default="demo")'
_STORED = """async () => {
    const done = request => new Promise(ok => request.onsuccess = () => ok(request.result));
    const found = [JSON.stringify(localStorage), JSON.stringify(sessionStorage), document.cookie];
    for (const {name} of await indexedDB.databases()) {
        const db = await done(indexedDB.open(name));
        for (const store of db.objectStoreNames)
            for (const value of await done(db.transaction(store).objectStore(store).getAll()))
                found.push(value instanceof Uint8Array ? new TextDecoder().decode(value) : JSON.stringify(value));
        db.close();
    }
    return found.join();
}"""
# Version 1 of the browser's store, written out, holding the sample of progress.
_SEED = """bytes => new Promise(ok => {
    const opening = indexedDB.open("haru /any/sub-path/run/python/", 1);
    opening.onupgradeneeded = () =>
        opening.result.createObjectStore("files").put(new Uint8Array(bytes), ["progress.sqlite3", 1766700000000]);
    opening.onsuccess = () => ok(opening.result.close());
})"""
_SAVE_OFTEN = """async () => {
    for (let n = 0; n < 20; n++) {
        window.jupyterapp.shell.currentWidget.context.save();
        await new Promise(ok => setTimeout(ok));
    }
}"""


def words(cell):
    texts = [o.get("text") or o.get("data", {}).get("text/plain") or "" for o in cell["outputs"]]
    return re.sub(r"\d+\.\d\d( s|초)", "", "".join(map("".join, texts)))


def complaints(cell):
    wrong = [o for o in cell["outputs"] if o["output_type"] == "error" or o.get("name") == "stderr"]
    return ["".join(output.get("text") or output["evalue"]) for output in wrong]


def run_whole(learner, name):
    """Every cell shows what it does on a computer."""
    saved = json.loads((NOTEBOOKS / name).read_bytes())["cells"]
    learner.command("notebook:clear-all-cell-outputs")
    learner.run_all()
    now = learner.cells()
    for cell in (cell for cell in saved if cell["cell_type"] == "code"):
        ran = now[cell["id"]]
        assert ran["execution_count"], (name, cell["id"])
        assert complaints(ran) == complaints(cell), (name, cell["id"])
        pictured = any("image/png" in output.get("data", {}) for output in cell["outputs"])
        if pictured or cell["id"] == "alone":  # a browser cannot start a process, and says so
            assert words(ran), (name, cell["id"])
        else:
            assert words(ran) == words(cell), (name, cell["id"])


def test_a_learner_takes_the_chapter_from_one_link(site):
    with visit(site) as learner:
        learner.page.goto(f"{learner.url}/lessons/00_setup.html")
        with learner.page.expect_popup() as opened:
            learner.page.get_by_role("link", name="Run in the browser").click()
        learner.page = page = opened.value
        learner.ready("00_setup.ipynb")
        assert "From a recording of granite" in learner.run("first")
        assert learner.files.sent < 38e6
        run_whole(learner, "00_setup.ipynb")
        # The Python that was started early is the notebook's own, and it sees the files.
        assert page.evaluate("[...window.jupyterapp.serviceManager.sessions.running()].length") == 1
        assert "01_free_text_plan.ipynb" in learner.run("ex-00b", "import os; os.listdir()")

        for name in sorted(path.name for path in NOTEBOOKS.glob("0[1-5]_*.ipynb")):
            learner.follow(f"{name[:2]} · ", name)
            run_whole(learner, name)
            if name.startswith("02"):
                assert "Wanted 환 (30%); wrote 주" in words(learner.cells()["struck"])

        answer = 'check("05c", lambda plan: len(plan.tasks) + 1)'
        assert "✓ 05c" in learner.run("ex-05c", answer)
        page.wait_for_function("!window.jupyterapp.shell.currentWidget.context.model.dirty")
        page.wait_for_timeout(1000)
        page.reload()
        learner.ready("05_sequential_execution.ipynb")
        assert learner.cells()["ex-05c"]["source"] == answer
        shown = learner.run("connect", "from helpers import desk, progress; progress()")
        assert "✓ 05c" in shown and "○ 05a" in shown

        learner.run("quiz")
        form = learner.editor("quiz")
        form.get_by_text("It raises an error").click()
        form.get_by_role("button", name="Check my answers").click()
        form.get_by_text("never reads a description").wait_for()
        assert "HARU2-" in learner.run("reply", 'from helpers import hand_in; hand_in("민지")')

        learner.run("desk", "desk()")
        desk = learner.editor("desk")
        desk.locator("textarea").fill("원피스 검정 M 있어요?")
        desk.get_by_role("button", name="Send").click()
        desk.get_by_text("Plan and steps").wait_for()
        assert "플리츠 원피스" in desk.inner_text() and "From the practice engine" in desk.inner_text()
        assert learner.hosts == {learner.url.split("/")[2]}


def test_the_korean_edition_from_a_classroom_laptop_over_plain_http(site):
    name = "ko/05_sequential_execution.ipynb"
    with visit(site, PLAIN) as learner:
        page = learner.page
        page.goto(f"{learner.url}/ko/")
        assert not page.evaluate("isSecureContext")
        page.evaluate(_SEED, list((COURSE / "tests" / "samples" / "progress-v1.sqlite3").read_bytes()))
        learner.open(name)
        run_whole(learner, name)
        desk = learner.editor("desk")
        desk.get_by_role("button", name="보내기").click()
        desk.get_by_role("button", name="교환 요청 접수").click()
        desk.get_by_text("접수 번호는 T-").wait_for()

        line = learner.run("reply", 'from helpers import hand_in; hand_in("민지")')
        learner.editor("reply").get_by_role("button", name="복사").click()
        learner.type("reply", "#")
        page.keyboard.press("ControlOrMeta+v")
        pasted = learner.cells()["reply"]["source"]
        assert re.fullmatch(r"#민지 HARU2-\w+-\w{6}", pasted) and pasted[1:] in line

        endless = 'def calls(plan):\n    while True: pass\n\ncheck("05c", calls).reason'
        assert "check.endless" in learner.run("ex-05c", endless)
        assert "✓ 05c" in learner.run("ex-05c", 'check("05c", lambda plan: len(plan.tasks) + 1)')
        refused = learner.run(
            "cost", "from helpers import run_plan; run_plan(make_plan(question), question, concurrent=True)"
        )
        assert "강의를 설치해" in refused and "Traceback" not in refused

        # A second notebook, open at the same time, neither misses that mark nor undoes it.
        learner.command("docmanager:open", path="notebooks/ko/00_setup.ipynb")
        learner.ready("ko/00_setup.ipynb")
        learner.run("first")
        assert "✓ 00b" in learner.run("ex-00b", 'check("00b", [1, 3])')
        learner.command("docmanager:open", path=f"notebooks/{name}")
        page.wait_for_timeout(1000)
        shown = learner.run("cost", "from helpers import progress; progress()")
        assert all(f"✓ {passed}" in shown for passed in ("00a", "00b", "05c"))  # 00a is the sample's


def test_a_typed_key_reaches_the_server_and_is_stored_nowhere(site, server):
    allowed = {"access-control-allow-origin": "*"}
    slow = 11  # longer than the wait for a connection, which a browser cannot tell from the wait for a reply
    server.replies = [lambda request: (time.sleep(slow), (*by_practice_rules(request), allowed))[-1]]
    with visit(site) as learner:
        page = learner.open("00_setup.ipynb")
        page.get_by_role("button", name="Gemini key").click()
        page.get_by_role("textbox", name="Gemini key").fill(KEY)
        page.keyboard.press("Enter")
        page.get_by_text("The key is set").wait_for()
        address = f'import os; os.environ["GOOGLE_GEMINI_BASE_URL"] = "{server.url}"'
        learner.run("ex-00b", address)
        assert "Engine: gemini" in learner.run("engine", CONNECT)
        assert page.get_by_text("The key is set").count() == 0
        assert "주문조회" in learner.run("ex-00a", 'show(make_plan("후드티 언제 와요"))')
        assert [request.headers["x-goog-api-key"] for request in server.requests] == [KEY]

        # An experiment's trials are saved, and a server that does not allow the site is explained.
        slow = 0
        scored = 'from helpers import *; evaluate(Plan, [("후드티 언제 와요", ["주문조회"])])'
        assert "1 of 1" in learner.run("first", scored)
        server.replies = [(*gemini_reply({"urgent": True}), allowed)]
        schema = {"type": "object", "properties": {"urgent": {"type": "boolean"}}, "required": ["urgent"]}
        assert "1 of 2" in learner.run("first", f'evaluate({schema}, [("now", "true"), ("later", "false")])')
        server.replies = [by_practice_rules]
        advice = learner.run("ex-00a")
        assert "CORS" in advice and "Ollama" not in advice

        # Saves that overlap, as Ctrl+S and an autosave do, raise no false alarm.
        page.wait_for_timeout(2000)
        page.evaluate(_SAVE_OFTEN)
        page.wait_for_timeout(2000)
        assert page.locator(".jp-Dialog").count() == 0
        learner.command("docmanager:save")
        page.wait_for_timeout(1000)
        stored = page.evaluate(_STORED)
        assert "GOOGLE_GEMINI_BASE_URL" in stored and "mock-001" in stored
        assert KEY not in stored and KEY not in page.content()

        # A refusal's advice works here, and a server that hangs gets a notice with a way out.
        server.replies = [(*gemini_error(400, "INVALID_ARGUMENT", "API key not valid"), allowed)]
        advice = learner.run("ex-00a")
        assert "Press Gemini key" in advice and ".env" not in advice
        server.replies = [lambda _: time.sleep(100)]
        learner.type("ex-00a", None)
        page.keyboard.press("Control+Enter")
        page.get_by_text("Waiting for the model").wait_for()
        page.get_by_role("button", name="Stop (restarts Python)").click()
        page.get_by_text("Waiting for the model").wait_for(state="detached")
        learner.ready("00_setup.ipynb")

        # A quota's countdown has the same way out, and leaves nothing behind.
        learner.run("ex-00b")
        learner.run("engine")
        assert page.get_by_text("Python was restarted").count() == 0
        server.replies = [(*quota_error(delay="100s"), allowed)]
        learner.type("ex-00a", None)
        page.keyboard.press("Control+Enter")
        page.get_by_text("Trying again in").wait_for()
        page.get_by_role("button", name="Stop (restarts Python)").click()
        page.get_by_text("Trying again in").wait_for(state="detached", timeout=5000)
        page.get_by_text("Python was restarted").wait_for()
        learner.ready("00_setup.ipynb")

        # Another tab has the key without asking, warns of the first, and forgets the key for both.
        learner.page = page.context.new_page()
        second = learner.open("00_setup.ipynb")
        second.get_by_text("open in another tab").wait_for()
        assert "Engine: gemini" in learner.run("engine")
        second.get_by_role("button", name="Gemini key ✓").click()
        second.get_by_role("button", name="Forget the key").click()
        second.close()
        learner.page = page
        page.get_by_text("The key is forgotten").wait_for()
        page.wait_for_timeout(1000)
        learner.ready("00_setup.ipynb")
        assert "Engine: demo" in learner.run("engine")


def test_on_a_phone_a_returning_learner_takes_a_changed_lesson_and_keeps_their_own(site):
    name = "notebooks/ko/02_plan_schema.ipynb"
    older = json.loads((site / "run" / "files" / name).read_bytes())
    del older["metadata"]["haru_edition"]  # as earlier releases saved it
    older["cells"][0]["source"] = "내가 고친 제목"
    with visit(site, viewport={"width": 390, "height": 760}) as learner:
        page = learner.page
        page.goto(f"{learner.url}/run/lab/index.html?path=notebooks/ko/00_setup.ipynb")
        page.wait_for_function("document.querySelector('.jp-MarkdownOutput img')?.naturalWidth > 500")
        page.wait_for_function("document.querySelector('.jp-NotebookPanel').clientWidth > 300")
        assert page.locator("#haru-notices > div").count() == 0
        key, menu = (page.locator(part).bounding_box() for part in ("#haru-key", "#jp-top-panel"))
        assert key["y"] + key["height"] <= menu["y"] < 40
        files = "window.jupyterapp.serviceManager.contents"
        page.evaluate(
            f"([path, content]) => {files}.save(path, {{type: 'notebook', format: 'json', content}})",
            [name, older],
        )
        page.goto(f"{learner.url}/run/lab/index.html?path={name}")
        page.get_by_role("button", name="내 것은 남기고 새 강 열기").click()
        mine = re.search(r"02\S+-mine-\S+\.ipynb", page.get_by_text("새 강으로 바꿨습니다").inner_text())[0]
        new, kept = (
            page.evaluate(f"path => {files}.get(path, {{content: true}})", path)["content"]["cells"][0][
                "source"
            ]
            for path in (name, f"notebooks/ko/{mine}")
        )
        assert "# 02" in "".join(new) and "".join(kept) == "내가 고친 제목"


def test_the_later_lessons_run_or_say_that_they_cannot(site):
    with visit(site) as learner:
        for name in sorted(path.name for path in NOTEBOOKS.glob("[01][0-9]_*.ipynb"))[6:]:
            first = json.loads((site / "run" / "files" / "notebooks" / name).read_bytes())["cells"][0]
            if name.startswith(("08", "10")):
                assert "cannot run" in first["source"] and "python run.py" in first["source"]
            else:
                learner.open(f"solutions/{name}")
                run_whole(learner, f"solutions/{name}")


def test_a_cached_page_of_an_earlier_build_reloads_itself(site, tmp_path):
    html = (site / "run" / "lab" / "index.html").read_text(encoding="utf-8")
    file = tmp_path / "index.html"
    file.write_text(re.sub(r'BUILD = "\w+"', 'BUILD = "an earlier build"', html), encoding="utf-8")
    os.utime(file, (1e9, 1e9))  # a browser trusts its copy of so old a file for a long time
    with visit(tmp_path) as learner:
        page = learner.page
        page.goto(f"{learner.url}/index.html", wait_until="networkidle")
        assert "an earlier build" in page.content()
        page.goto("about:blank")
        file.write_text(html, encoding="utf-8")
        page.goto(f"{learner.url}/index.html", wait_until="commit")
        page.wait_for_function(
            "performance.getEntriesByType('navigation')[0].type === 'reload'", timeout=10_000
        )
        page.wait_for_load_state()
        assert "an earlier build" not in page.content()
