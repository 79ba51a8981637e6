"""Whatever takes the place of a learner's notebook loses none of it: pressed twice, in two tabs, or cut short."""

import json
import re
import time

import pytest

from tests.support.site import PLAIN, visit

pytestmark = pytest.mark.browser
LESSON = "notebooks/02_plan_schema.ipynb"
TAKE = "Open the new one, and keep mine"
_FILES = "window.jupyterapp.serviceManager.contents"
_FRONT = "window.jupyterapp.shell.currentWidget.context"
_NO_PYTHON = "export const loadPyodide = () => new Promise(() => {})"
_STORED = """async () => {
    const files = window.jupyterapp.serviceManager.contents, found = {};
    for (const {name, path} of (await files.get("notebooks", {content: true})).content)
        if (name.startsWith("02"))
            found[path] = [(await files.get(path, {content: true})).content.cells[0].source].flat().join("");
    return found;
}"""
# After `count` writes to the browser's files, the next one hangs, or fails as on a full disk.
_STOP_WRITING = """([count, fail]) => {
    const drive = window.jupyterapp.serviceManager.contents._defaultDrive, save = drive.save.bind(drive);
    drive.save = (...given) => {
        if (count-- > 0) return save(...given);
        window.stopped = true;
        return fail ? Promise.reject(new Error("The disk is full")) : new Promise(() => {});
    };
}"""


@pytest.fixture(scope="module")
def browser(site):
    """Over plain HTTP, where tabs have no locks to share. No cell is run, so Python is left out."""
    with visit(site, PLAIN) as learner:
        context = learner.page.context
        context.route(
            "**/course.js", lambda route: route.fulfill(body=_NO_PYTHON, content_type="text/javascript")
        )
        yield learner


@pytest.fixture
def new_tab(browser, site):
    """Opens the lesson, of which the learner has saved an earlier edition that begins "mine"."""
    context = browser.page.context

    def open_lesson():
        page = context.new_page()
        page.goto(f"{browser.url}/run/lab/index.html?path={LESSON}")
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
        return page

    older = json.loads((site / "run" / "files" / LESSON).read_bytes())
    older["metadata"]["haru_edition"] = "earlier"
    older["cells"] = [older["cells"][0] | {"source": "mine"}]
    browser.store(LESSON, older)
    yield open_lesson
    for page in context.pages[1:]:
        page.close()


def stored(page):
    """How the lesson begins in the browser's files, and how each copy of it does, by name."""
    found = page.evaluate(_STORED)
    return found.pop(LESSON), {path.removeprefix("notebooks/"): text for path, text in found.items()}


def shown(page):
    return page.evaluate(f"{_FRONT}.model.sharedModel.cells[0].source")


def edit(page, text, save=True):
    """Unsaved, it stays so: the autosave takes it for a notebook that cannot be saved."""
    page.evaluate(f"() => void Object.defineProperty({_FRONT}, 'canSave', {{value: false}})")
    page.evaluate(f"text => {_FRONT}.model.sharedModel.cells[0].setSource(text)", text)
    if save:
        page.evaluate(f"{_FRONT}.save()")


def said_to_be_mine(page):
    return re.search(r"02\S+-mine-\S+\.ipynb", page.get_by_text("Your own is in the file list").inner_text())[
        0
    ]


def take(page):
    page.get_by_role("button", name=TAKE).click()
    return said_to_be_mine(page)


@pytest.mark.parametrize("gap", [0, 150])
def test_a_double_click_keeps_the_learners_work_once(new_tab, gap):
    page = new_tab()
    button = page.get_by_role("button", name=TAKE)
    button.wait_for()
    # The clock stands still, so that both presses fall in one second on a busy computer too.
    button.evaluate(
        """(button, gap) => new Promise(ok => {
            const now = Date.now();
            window.Date = class extends Date { constructor(...given) { super(...(given.length ? given : [now])) } };
            button.click();
            setTimeout(() => ok(button.click()), gap);
        })""",
        gap,
    )
    said_to_be_mine(page)
    page.evaluate(f"{_FRONT}.save()")
    lesson, copies = stored(page)
    assert copies == {said_to_be_mine(page): "mine"}
    assert "# 02" in lesson and shown(page) == lesson


def test_the_second_click_does_not_close_the_notice_that_has_come_under_it(new_tab):
    page = new_tab()
    name = take(page)
    page.locator("#haru-notices").get_by_role("button", name="Close").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert name in page.locator("#haru-notices").inner_text()


def test_each_of_two_tabs_takes_the_lesson_and_neither_undoes_the_other(new_tab):
    first, second = new_tab(), new_tab()
    edit(second, "unsaved in the second", save=False)
    edit(first, "unsaved in the first", save=False)
    names = [take(first)]
    edit(first, "work on the new lesson")
    names.append(take(second))
    lesson, copies = stored(second)
    assert [copies[name] for name in names] == ["unsaved in the first", "unsaved in the second"]
    assert lesson == shown(second) == "work on the new lesson"


def test_two_tabs_press_at_once(new_tab):
    first, second = new_tab(), new_tab()
    edit(first, "first", save=False)
    edit(second, "second", save=False)
    buttons = [page.get_by_role("button", name=TAKE).element_handle() for page in (first, second)]
    moment = time.time() * 1000 + 1000
    for button in buttons:
        button.evaluate(
            "(button, moment) => void setTimeout(() => button.click(), moment - Date.now())", moment
        )
    names = [said_to_be_mine(page) for page in (first, second)]
    lesson, copies = stored(first)
    assert [copies[name] for name in names] == ["first", "second"]
    assert "# 02" in lesson and shown(first) == shown(second) == lesson


def test_work_that_a_tab_saved_before_it_closed_is_kept_by_the_tab_that_never_saw_it(new_tab):
    first, second = new_tab(), new_tab()
    edit(first, "first", save=False)
    edit(second, "second")
    second.close()
    take(first)
    lesson, copies = stored(first)
    assert "# 02" in lesson and sorted(copies.values()) == ["first", "second"]
    assert all(name in first.locator("#haru-notices").inner_text() for name in copies)


@pytest.mark.parametrize("button", ["Overwrite", "Revert"])
def test_either_answer_to_a_clash_of_saves_keeps_the_other_version(new_tab, button):
    first, second = new_tab(), new_tab()
    edit(second, "second", save=False)
    take(first)
    edit(first, "first")
    second.evaluate(f"void {_FRONT}.save()")
    second.locator(".jp-Dialog").get_by_role("button", name=button).dblclick()
    name = re.search(r"02\S+-mine-\S+\.ipynb", second.get_by_text("in the file list").inner_text())[0]
    second.evaluate(f"{_FRONT}.save()")
    lesson, copies = stored(second)
    assert (lesson, copies[name]) == (("second", "first") if button == "Overwrite" else ("first", "second"))
    if button == "Revert":  # to the new lesson, which is no longer to be offered
        second.get_by_role("button", name=TAKE).wait_for(state="detached")


@pytest.mark.parametrize("writes", [0, 1])
def test_a_page_that_closes_half_way_has_lost_nothing_and_offers_again(new_tab, writes):
    page = new_tab()
    edit(page, "saved")
    page.evaluate(_STOP_WRITING, [writes, False])
    page.get_by_role("button", name=TAKE).click()
    page.wait_for_function("window.stopped")
    assert "the new lesson" not in page.locator("#haru-notices").inner_text()
    page.close()
    page = new_tab()
    assert shown(page) == "saved"
    name = take(page)
    lesson, copies = stored(page)
    assert "# 02" in lesson and copies[name] == "saved"


def test_a_full_disk_is_told_and_replaces_nothing(new_tab):
    page = new_tab()
    edit(page, "saved")
    page.evaluate(_STOP_WRITING, [0, True])
    page.get_by_role("button", name=TAKE).click()
    page.get_by_text("The disk is full").wait_for()
    assert "in the file list" not in page.locator("#haru-notices").inner_text()
    assert stored(page) == ("saved", {}) and shown(page) == "saved"


def test_moving_twice_or_going_back_to_a_checkpoint_loses_nothing(new_tab):
    page = new_tab()
    page.evaluate(f"{_FRONT}.createCheckpoint()")
    edit(page, "saved")
    page.evaluate(f"{_FRONT}.restoreCheckpoint().then(() => {_FRONT}.revert())")
    lesson, copies = stored(page)
    assert lesson == "mine" and "saved" in copies.values()

    rename = f"paths => {_FILES}.rename(...paths).then(() => {{}})"
    page.evaluate(rename, [LESSON, LESSON])  # Cut, and Paste in the same folder
    assert stored(page)[0] == "mine"
    for _ in range(2):  # the second moves the site's own lesson, which the first has uncovered
        page.evaluate(rename, [LESSON, "notebooks/02.ipynb"])
    assert "mine" in stored(page)[1].values()
    page.get_by_role("button", name=TAKE).wait_for(state="detached")


def test_the_notice_shows_in_a_window_that_has_not_been_clicked(browser, new_tab):
    page = browser.page.context.new_page()
    # A window behind another gets no focus events. Playwright gives every page the focus.
    page.add_init_script("addEventListener('focus', event => event.stopImmediatePropagation(), true)")
    page.goto(f"{browser.url}/run/lab/index.html?path={LESSON}")
    page.locator(".jp-Cell").wait_for()
    page.get_by_role("button", name=TAKE).wait_for(timeout=30_000)
    assert page.evaluate("window.jupyterapp.shell.currentWidget === null")
    assert "02_plan_schema.ipynb" in page.url  # so a reload returns to it
