"""docs/hub/jupyterhub_config.py on a real JupyterHub, on loopback, with two learners in Chromium.

It creates and removes Unix accounts, so it runs only as root and only when HARU_TEST_HUB names an environment
made as docs/hub/README.md describes.
"""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from helpers.base.paths import COURSE
from tests.support.jupyterlab import QUIET, Lab, chromium_path, free_port

HUB = os.environ.get("HARU_TEST_HUB", "")
HOST = "haru.localhost"  # Chromium takes every name under localhost to be loopback
INSTRUCTORS_KEY = "instructors-key-0123456789"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not HUB or os.geteuid() != 0, reason="needs root and HARU_TEST_HUB: docs/hub/README.md"
    ),
]


@dataclass
class Account:
    name: str
    password: str
    home: Path
    page: object = None

    @property
    def inquiry(self):
        return f"텀블러 뚜껑이 깨져서 왔어요 ({self.name})"

    @property
    def tickets(self):
        return self.home / "haru-course" / ".haru" / "tickets.sqlite3"


@dataclass
class Hub:
    port: int
    state: Path
    browser: object
    accounts: list

    def url(self, account=None):
        return f"https://{account.name + '.' if account else ''}{HOST}:{self.port}"

    def sign_in(self, name, password):
        # The certificate is self-signed, and JupyterLab draws only the cells that are on screen.
        page = self.browser.new_context(
            ignore_https_errors=True, viewport={"width": 1200, "height": 9000}
        ).new_page()
        page.set_default_timeout(120_000)
        page.goto(f"{self.url()}/hub/login")
        page.fill("#username_input", name)
        page.fill("#password_input", password)
        page.click("#login_submit")
        return page


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options)


def add_account(stack, name, folder, *options):
    account = Account(name, secrets.token_urlsafe(18), folder / name)
    run("useradd", "--create-home", "--home-dir", account.home, *options, name)
    stack.callback(run, "userdel", "--force", name)
    account.home.chmod(0o755)  # the careless default, which the configuration has to put right
    # For driving the page. It changes nothing about who may see what.
    (account.home / ".jupyter").mkdir()
    settings = '{"LabApp": {"expose_app_in_browser": true}}'
    (account.home / ".jupyter" / "jupyter_server_config.json").write_text(settings, encoding="utf-8")
    run("chown", "--recursive", f"{name}:", account.home)
    run("chpasswd", input=f"{name}:{account.password}")
    return account


def start_hub(stack, state, port, group):
    state.mkdir(mode=0o700)
    certificate = (
        f"req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={HOST} -keyout privkey.pem -out fullchain.pem"
    )
    run("openssl", *certificate.split(), cwd=state)
    process = subprocess.Popen(
        [
            f"{HUB}/bin/jupyterhub",
            f"--config={COURSE / 'docs/hub/jupyterhub_config.py'}",
            f"--JupyterHub.hub_port={free_port()}",
            f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{free_port()}",
        ],
        cwd=state,
        env={
            "PATH": os.environ["PATH"],
            "HARU_HUB_URL": f"https://{HOST}:{port}",
            "HARU_HUB_IP": "127.0.0.1",
            "HARU_HUB_GROUP": group,
            "HARU_TIMEOUT": "123",
            # What an instructor might leave in their shell. Neither may reach a learner.
            "GEMINI_API_KEY": INSTRUCTORS_KEY,
            "HARU_HOME": str(state.parent),
        },
        stderr=stack.enter_context((state / "log").open("wb")),
    )
    stack.callback(process.wait, 120)
    stack.callback(process.terminate)
    deadline = time.monotonic() + 300
    while "JupyterHub is now running" not in (log := (state / "log").read_text(encoding="utf-8")):
        assert process.poll() is None and time.monotonic() < deadline, log
        time.sleep(0.5)
    socket.create_connection(("127.0.0.1", port)).close()


def file_a_ticket(hub, account):
    page = account.page = hub.sign_in(account.name, account.password)
    page.wait_for_url("**/00_setup.ipynb*")
    page.goto(
        f"{hub.url(account)}/user/{account.name}/lab/tree/notebooks/05_sequential_execution.ipynb?reset"
    )
    page.wait_for_selector(".jp-Notebook .jp-Cell")
    page.wait_for_function(
        "window.jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    Lab(page, hub.url(account), token="").run_all()
    page.locator(".widget-textarea textarea").fill(account.inquiry)
    page.get_by_role("button", name="Send").click()
    page.get_by_role("button", name="Yes, file").click()
    page.locator(".haru-desk").get_by_text("접수 번호는 T-").wait_for()


@pytest.fixture(scope="module")
def hub():
    from playwright.sync_api import sync_playwright

    with ExitStack() as stack:
        # Short, since a socket's path is limited to about 100 characters.
        folder = Path(tempfile.mkdtemp(prefix="h", dir="/tmp"))
        stack.callback(shutil.rmtree, folder)
        folder.chmod(0o755)
        group, port = f"h{secrets.token_hex(2)}", free_port()
        run("groupadd", group)
        stack.callback(run, "groupdel", group)
        accounts = [add_account(stack, group + letter, folder, "--groups", group) for letter in "ab"]
        accounts.append(add_account(stack, group + "x", folder))
        start_hub(stack, folder / "state", port, group)
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        stack.callback(browser.close)
        running = Hub(port, folder / "state", browser, accounts)
        for account in accounts[:2]:
            file_a_ticket(running, account)
        yield running


@pytest.fixture(params=[(0, 1), (1, 0)], ids=["a-b", "b-a"])
def pair(hub, request):
    return [hub.accounts[index] for index in request.param]


_IN_KERNEL = """async ([base, code]) => {
    const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    const kernels = await (await fetch(`${base}/api/kernels`, {headers: {Authorization: `token ${config.token}`}})).json();
    const socket = new WebSocket(`${base.replace("https", "wss")}/api/kernels/${kernels[0].id}/channels`);
    const header = {msg_id: crypto.randomUUID(), msg_type: "execute_request", session: "test", version: "5.3"};
    const content = {code: "", silent: true, user_expressions: {it: code}};
    socket.onopen = () => socket.send(JSON.stringify({header, content, parent_header: {}, metadata: {}, channel: "shell"}));
    return new Promise((resolve, reject) => {
        socket.onerror = reject;
        socket.onmessage = event => {
            const message = JSON.parse(event.data);
            if (message.header.msg_type != "execute_reply") return;
            const it = message.content.user_expressions.it;
            socket.close();
            resolve(it.status == "ok" ? it.data["text/plain"] : it.ename);
        };
    });
}"""


def in_kernel(hub, account, expression):
    """The value of an expression in one of the learner's kernels, or the name of its error."""
    return account.page.evaluate(_IN_KERNEL, [f"{hub.url(account)}/user/{account.name}", expression])


def status_of(account, url):
    """What the learner's browser is told when they open this address with their own token."""
    token = account.page.evaluate(
        "JSON.parse(document.getElementById('jupyter-config-data').textContent).token"
    )
    page = account.page.context.new_page()
    try:
        page.set_extra_http_headers({"Authorization": f"token {token}"})
        return page.goto(url).status
    finally:
        page.close()


def test_only_the_class_can_sign_in_and_only_with_a_password(hub):
    learner, _, outsider = hub.accounts
    for name, password in [(learner.name, "not-the-password"), (outsider.name, outsider.password)]:
        page = hub.sign_in(name, password)
        page.wait_for_selector(".login_error")
        assert "/hub/login" in page.url
        page.context.close()


def test_each_sees_their_own_ticket_alone(hub, pair):
    me, other = pair
    tickets = in_kernel(hub, me, "__import__('helpers').Shop().tickets('C001')")
    assert me.inquiry in tickets and other.name not in tickets


def test_the_file_system_keeps_them_apart(hub, pair):
    me, other = pair
    read = "open({!r}, 'rb').read(6)".format
    assert other.inquiry.encode() in other.tickets.read_bytes()
    assert in_kernel(hub, me, read(str(me.tickets))) == "b'SQLite'"
    for path in (other.tickets, hub.state / "jupyterhub.sqlite"):
        assert in_kernel(hub, me, read(str(path))) == "PermissionError"


def test_the_web_keeps_them_apart(hub, pair):
    me, other = pair
    for path in ("api/contents/notebooks", "api/kernels"):
        assert status_of(me, f"{hub.url(me)}/user/{me.name}/{path}") == 200
        assert status_of(me, f"{hub.url(other)}/user/{other.name}/{path}") == 403
    assert status_of(me, f"{hub.url()}/hub/api/users/{me.name}") == 200
    assert status_of(me, f"{hub.url()}/hub/api/users/{other.name}") in (403, 404)

    page = me.page.context.new_page()
    assert page.goto(f"{hub.url(other)}/user/{other.name}/lab").status == 403
    page.close()


def test_a_kernel_has_no_port_and_no_key(hub):
    me = hub.accounts[0]
    connection = in_kernel(hub, me, "__import__('ipykernel').get_connection_info(unpack=True)")
    assert "'transport': 'ipc'" in connection and f"'ip': '{me.home}/" in connection
    environment = in_kernel(hub, me, "dict(__import__('os').environ)")
    assert "'HARU_TIMEOUT': '123'" in environment and INSTRUCTORS_KEY not in environment
