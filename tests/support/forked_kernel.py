"""Start each tested notebook's kernel as a fork of a process that has already imported the large libraries.

Sixty kernels otherwise spend three minutes on the same imports. Each is still a new process, and imports
`helpers` for itself. The browser tests and `record` start kernels in the usual way, and so does every system but Linux.
"""

import multiprocessing
import os
import sys
import time
from contextlib import suppress
from unittest.mock import patch

LIBRARIES = ["ipykernel.kernelapp", "google.genai", "httpx2", "ipywidgets", "matplotlib.figure", "pandas"]


def _kernel(arguments, environment, folder):
    from ipykernel import kernelapp

    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    kernelapp.launch_new_instance(arguments)


class _Process:
    """As much of `subprocess.Popen` as Jupyter uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, env, cwd=".", **_):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(LIBRARIES)
        self.process = context.Process(target=_kernel, args=(command[command.index("-f") :], dict(env), cwd))
        self.process.start()
        self.pid = self.process.pid
        # Jupyter signals the kernel's process group, which must not be this one.
        while os.getpgid(self.pid) != self.pid:
            time.sleep(0.005)

    def poll(self):
        return self.process.exitcode

    def wait(self):
        self.process.join()
        return self.process.exitcode

    def send_signal(self, number):
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)


def start_forked(start, **options):
    if sys.platform != "linux":
        return start(**options)
    with patch("jupyter_client.provisioning.local_provisioner.launch_kernel", _Process):
        return start(**options)
