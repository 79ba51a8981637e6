"""The built site in Chromium: served on loopback under a sub-path, with every other address blocked."""

import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.support.jupyterlab import QUIET, Lab, chromium_path

PREFIX = "/any/sub-path"
# Chromium takes this name for another computer's, so it withholds what needs HTTPS, as from a classroom laptop.
PLAIN = "classroom.test"
_ONLY_LOOPBACK = f"--host-resolver-rules=MAP {PLAIN} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_CELLS = "window.jupyterapp.shell.currentWidget.content.model.toJSON().cells"

# JupyterLite's files, written as it writes them, with no wait for it to start.
_STORE = """([name, path, content]) => new Promise((ok, fail) => {
    indexedDB.deleteDatabase(name);
    const opening = indexedDB.open(name), now = new Date().toISOString();
    const file = {name: path.split("/").pop(), path, content, type: "notebook", format: "json", writable: true};
    opening.onupgradeneeded = () =>
        opening.result.createObjectStore("files").put({...file, created: now, last_modified: now}, path);
    opening.onsuccess = () => ok(opening.result.close());
    opening.onerror = () => fail(opening.error);
})"""


class Files(ThreadingHTTPServer):
    """No compression, no special headers and no knowledge of .mjs: the least that a web server does."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.sent, self.missing = folder, 0, []

    def handle_error(self, request, client_address):
        """A reload cuts downloads short."""


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = {".mjs": "application/octet-stream", ".wasm": "application/wasm"}

    def translate_path(self, path):
        self.directory = str(self.server.folder)
        return super().translate_path(path.removeprefix(PREFIX) if path.startswith(PREFIX) else "/outside")

    def copyfile(self, source, output):
        data = source.read()
        self.server.sent += len(data)
        output.write(data)

    def send_error(self, *arguments):
        self.server.missing.append(self.path)
        super().send_error(*arguments)

    def log_message(self, *_):
        pass


class Visit(Lab):
    def __init__(self, page, url, files):
        super().__init__(page, url, "")
        self.files, self.hosts = files, set()
        page.context.on(
            "request",
            lambda request: self.hosts.add(request.url.split("/")[2]) if "://" in request.url[:8] else None,
        )

    def open(self, notebook):
        self.page.goto(f"{self.url}/run/lab/index.html?path=notebooks/{notebook}")
        return self.ready(notebook)

    def store(self, path, notebook):
        """Make this the only file that the learner has saved. No other tab may be open."""
        self.page.goto(f"{self.url}/haru-site.txt")
        self.page.evaluate(_STORE, [f"JupyterLite Storage - {PREFIX}/run/", path, notebook])

    def ready(self, notebook):
        self.page.wait_for_function(
            """path => {
                const open = window.jupyterapp?.shell.currentWidget;
                return open?.context?.path === path && open.sessionContext.session?.kernel?.status === 'idle';
            }""",
            arg=f"notebooks/{notebook}",
        )
        return self.page

    def cells(self):
        return {cell["id"]: cell for cell in self.page.evaluate(_CELLS)}

    def editor(self, cell):
        return self.page.locator(".jp-NotebookPanel:visible .jp-Cell").nth(list(self.cells()).index(cell))

    def follow(self, link, notebook):
        """Click a link in the notebook, and close the one that it was in."""
        self.page.evaluate("() => { window.left = window.jupyterapp.shell.currentWidget }")
        self.page.locator(".jp-NotebookPanel:visible").get_by_role("link", name=link).click()
        self.ready(notebook)
        self.page.evaluate("left.context.save().then(() => left.close())")

    def type(self, cell, code):
        self.editor(cell).locator(".cm-content").click()
        if code is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(code)

    def run(self, cell, code=None):
        """Run one cell, after typing `code` over it, and return what it shows."""
        self.type(cell, code)
        self.command("notebook:run-cell")
        return self.editor(cell).locator(".jp-Cell-outputArea").inner_text()


@contextmanager
def visit(folder, host="127.0.0.1", **options):
    """A first visit: a new browser with nothing stored."""
    from playwright.sync_api import sync_playwright

    with Files(folder) as files, sync_playwright() as playwright:
        threading.Thread(target=files.serve_forever, args=(0.01,), daemon=True).start()
        arguments = [*QUIET, "--no-proxy-server", _ONLY_LOOPBACK]
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=arguments)
        try:
            page = browser.new_context(**{"viewport": {"width": 1300, "height": 1200}} | options).new_page()
            page.context.set_default_timeout(120_000)
            yield Visit(page, f"http://{host}:{files.server_port}{PREFIX}", files)
        finally:
            browser.close()
            files.shutdown()
