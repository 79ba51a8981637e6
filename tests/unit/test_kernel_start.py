import socket
import subprocess

import nbval.kernel
import pytest

from tools.kernel_start import TRIES, start_with_retries


def test_a_notebooks_kernel_starts_although_its_first_port_was_taken(monkeypatch):
    launch = nbval.kernel.KernelManager.start_kernel
    launched = []

    def launch_on_a_taken_port_first(manager, **options):
        if not launched:
            manager.cache_ports = False
            manager.shell_port = taken.getsockname()[1]
        launched.append(manager)
        launch(manager, **options)

    monkeypatch.setattr(nbval.kernel.KernelManager, "start_kernel", launch_on_a_taken_port_first)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        manager, client = nbval.kernel.start_new_kernel(
            kernel_name=nbval.kernel.CURRENT_ENV_KERNEL_NAME, stderr=subprocess.DEVNULL
        )
    try:
        assert [each.is_alive() for each in (launched[0], manager)] == [False, True]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    ("reason", "tries"),
    [("Kernel died before replying to kernel_info", TRIES), ("Kernel didn't respond in 60 seconds", 1)],
)
def test_a_kernel_that_cannot_start_still_fails(reason, tries):
    calls = []

    def start():
        calls.append(reason)
        raise RuntimeError(reason)

    with pytest.raises(RuntimeError, match=reason):
        start_with_retries(start)
    assert len(calls) == tries
