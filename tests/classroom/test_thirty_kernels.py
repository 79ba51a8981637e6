"""A whole class runs lesson 05 at once, in real kernels, against one server that keeps saying 429."""

import json
import math
import os
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from jupyter_client import KernelManager

from helpers import Shop, progress
from helpers.base.paths import NOTEBOOKS
from tests.support.server import by_practice_rules, quota_error
from tools.offline import offline_settings

pytestmark = pytest.mark.slow

KERNELS = int(os.environ.get("HARU_TEST_KERNELS", "30"))
PATIENCE = 900  # seconds; only a hang reaches it
LESSON = NOTEBOOKS / "solutions" / "05_sequential_execution.ipynb"

AFTERWARDS = """
import json, pathlib
from helpers import answer_inquiry

broken = answer_inquiry({inquiry!r})
broken.confirm()
every_step = [*earlier, *steps, *broken.steps]
pathlib.Path("outcome.json").write_text(json.dumps({{
    "steps": len(every_step),
    "failed": [step.summary for step in every_step if not step.ok] + [broken.note] * (not broken.ok),
    "sent": first.usage.requests + llm.usage.requests,
}}))
"""


class SharedQuota:
    """One allowance for everybody. When it is used up, each request is told how long is left of the pause.

    The pause begins at the last request allowed and not at a time on the clock, so a slow machine meets it
    as often as a fast one.
    """

    def __init__(self, allowance, pause):
        self.allowance, self.pause = allowance, pause
        self.answered, self.refused = Counter(), Counter()
        self._everyone = threading.Barrier(KERNELS, timeout=PATIENCE)
        self._lock, self._reopens = threading.Lock(), 0.0

    def __call__(self, request):
        learner = request.headers["x-goog-api-key"]
        if not self.answered[learner] and not self.refused[learner]:
            self._everyone.wait()  # nobody is answered until the whole class has a request in flight
        with self._lock:
            if (left := self._reopens - time.monotonic()) > 0:
                self.refused[learner] += 1
                return quota_error(delay=f"{left + 0.01:.2f}s")
            self.answered[learner] += 1
            if self.answered.total() % self.allowance == 0:
                self._reopens = time.monotonic() + self.pause
        return by_practice_rules(request)

    def dismiss(self):
        """One kernel has failed, and the others must not wait for it."""
        self._everyone.abort()


@contextmanager
def kernel(folder, settings):
    # Not TCP where there is a choice: among 150 ports, one is often taken between being picked and being bound.
    with tempfile.TemporaryDirectory() as sockets:
        where = {} if os.name == "nt" else {"transport": "ipc", "ip": str(Path(sockets, "k"))}
        manager = KernelManager(connection_file=str(Path(sockets, "k.json")), **where)
        manager.start_kernel(cwd=str(folder), env=os.environ | settings, stderr=subprocess.DEVNULL)
        client = manager.client()
        try:
            client.start_channels()
            client.wait_for_ready(PATIENCE)
            yield client
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


def inquiry_of(name):
    return f"텀블러 뚜껑이 깨져서 왔어요 ({name})"


def attend(folder, url, quota):
    cells = {c.id: c.source for c in nbformat.read(LESSON, as_version=4).cells if c.cell_type == "code"}
    # This cell connects again, so the first connection's count is kept for the total.
    cells["whole"] = "first, earlier = llm, steps\n" + cells["whole"]
    settings = offline_settings(folder / "home") | {
        "GEMINI_API_KEY": folder.name,
        "GOOGLE_GEMINI_BASE_URL": url,
        "HARU_TIMEOUT": str(PATIENCE),
    }
    try:
        folder.mkdir()
        with kernel(folder, settings) as client:
            for code in [*cells.values(), AFTERWARDS.format(inquiry=inquiry_of(folder.name))]:
                reply = client.execute_interactive(code, timeout=PATIENCE, output_hook=lambda _: None)
                assert reply["content"]["status"] == "ok", (folder.name, code, reply["content"].get("evalue"))
    except BaseException:
        quota.dismiss()
        raise
    return json.loads((folder / "outcome.json").read_text(encoding="utf-8"))


def test_a_class_shares_one_quota_and_loses_nothing(server, tmp_path, monkeypatch):
    # More than one request each, so that the allowance runs out fewer times than one request is willing to wait.
    quota = SharedQuota(allowance=math.ceil(KERNELS * 3), pause=2)
    server.replies = [quota]
    names = [f"learner-key-{number:02d}-0123456789" for number in range(KERNELS)]

    with ThreadPoolExecutor(KERNELS) as pool:
        attending = [pool.submit(attend, tmp_path / name, server.url, quota) for name in names]
    assert [repr(one.exception()) for one in attending if one.exception()] == []

    print(f"{KERNELS} kernels: {quota.answered.total()} requests answered, {quota.refused.total()} refused")
    assert quota.refused.total() >= KERNELS
    assert len(set(quota.answered.values())) == 1, "everyone ran the same cells, so nobody needs more replies"
    for name, one in zip(names, attending, strict=True):
        outcome = one.result()
        assert outcome["failed"] == []
        assert outcome["steps"] >= 3  # at least one for each of the three plans
        assert outcome["sent"] == quota.answered[name] + quota.refused[name]
        # Read after the kernel was killed: this is what the learner finds tomorrow.
        monkeypatch.setenv("HARU_HOME", str(tmp_path / name / "home"))
        assert [t["inquiry"] for t in Shop().tickets("C001") if "learner" in t["inquiry"]] == [
            inquiry_of(name)
        ]
        assert "✓ 05a" in str(progress()) and "✓ 05c" in str(progress())
