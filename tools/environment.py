"""The course's .venv: made once, mended when it is broken. Standard library only."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

_FIND = "import sys; from importlib.util import find_spec as f; sys.exit(not all(map(f, '{}'.split())))"
_PRESENT = _FIND.format(
    "helpers google.genai pydantic jupyterlab ipykernel ipywidgets pandas matplotlib chardet lazy_loader gepa"
    " jsonschema"
)
_SITE = "import os, sys, sysconfig; print(os.path.relpath(sysconfig.get_path('purelib'), sys.prefix))"


class SetupFailed(Exception):
    """Says what to do next."""


def python_in(venv: Path, platform: str = sys.platform) -> Path:
    return venv / "Scripts" / "python.exe" if platform == "win32" else venv / "bin" / "python"


class Environment:
    name, probe = ".venv", _PRESENT

    def __init__(self, root: Path) -> None:
        self.root = root
        self.venv = root / self.name
        self.python = python_in(self.venv)

    def ensure(self, requirements: str) -> None:
        done, unfinished = self.venv / f"installed-{requirements}", self.venv / "installing"
        files = sorted(self.root.glob("requirements*.txt"))
        wanted = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest().encode()
        try:
            was_done = done.is_file() and done.read_bytes() == wanted
            if was_done and not unfinished.exists() and self._runs("-c", self.probe):
                return
            self._create()
            self._link_helpers()
            # A pip that was killed leaves packages that look installed and lack files.
            damaged = unfinished.exists() or (done.is_file() and not self._runs("-c", self.probe))
            unfinished.touch()
            print(
                f"Installing into {self.name}. The first time takes a few minutes. / 설치 중입니다. 처음에는 몇 분 걸립니다."
            )
            self._install(requirements, *(["--force-reinstall"] if damaged else []))
            if not self._runs("-c", self.probe):
                self._install(requirements, "--force-reinstall")
            done.write_bytes(wanted)
            unfinished.unlink()
        except OSError as error:
            raise SetupFailed(
                f"Cannot write to {self.venv} ({error.strerror}). Free some disk space, or move the course to a "
                "folder of your own.\n디스크 공간을 확보하거나 강의 폴더를 쓰기 가능한 곳으로 옮겨 주세요."
            ) from None

    def _runs(self, *arguments: str) -> bool:
        try:
            # -I, so that the working folder and PYTHONPATH cannot make a missing package look present.
            return subprocess.run([str(self.python), "-I", *arguments], capture_output=True).returncode == 0
        except OSError:
            return False

    def _create(self) -> None:
        usable = self._runs(
            "-c", "import sys; sys.exit(sys.version_info < (3, 11) or sys.prefix == sys.base_prefix)"
        )
        if usable and not self._runs("-m", "pip", "--version"):
            self._runs("-m", "ensurepip")
        if usable and self._runs("-m", "pip", "--version"):
            return
        if subprocess.run([sys.executable, "-m", "venv", "--clear", str(self.venv)]).returncode:
            raise SetupFailed(
                "Cannot create .venv. On Debian and Ubuntu, run `sudo apt install python3-venv` first. Elsewhere, close "
                "any JupyterLab that is open and run this again.\n"
                ".venv를 만들지 못했습니다. 열려 있는 JupyterLab을 닫고 다시 실행해 주세요(Ubuntu는 python3-venv 필요)."
            )

    def _link_helpers(self) -> None:
        site = self.venv / subprocess.check_output([str(self.python), "-I", "-c", _SITE], text=True).strip()
        # Relative, so it is ASCII: Python reads this file in the locale's encoding, and the course's folder
        # may have Hangul in its name. It also survives moving the folder, and needs no build tools.
        (site / "haru-course.pth").write_text(os.path.relpath(self.root, site) + "\n", encoding="utf-8")

    def _install(self, requirements: str, *options: str) -> None:
        # wheels/ holds what a learner needs, and not the test tools.
        gathered = requirements == "requirements.txt" and any((self.root / "wheels").glob("*.whl"))
        offline = ["--no-index", "--find-links", "wheels"] if gathered else []
        if self._runs("-c", "import sys; sys.exit(sys.version_info < (3, 15))"):
            options = (*options, "--ignore-requires-python")  # gepa works there, and does not say so yet
        command = [
            str(self.python),
            "-m",
            "pip",
            "install",
            "--disable-pip-version-check",
            "--prefer-binary",  # the newest cryptography has no wheel for an Intel Mac, and building it takes Rust
            *offline,
            *options,
        ]
        pip = subprocess.run(
            [*command, "-r", requirements], cwd=self.root, stderr=subprocess.PIPE, text=True, errors="replace"
        )
        print(pip.stderr, end="", file=sys.stderr)
        if pip.returncode == 0:
            return
        if re.search("Failed (building|to build)|subprocess-exited-with-error", pip.stderr):
            raise SetupFailed(
                "A package has no ready-made build for this Python and system, and building it failed; pip names it "
                "above. Install Python 3.12 or 3.13 from python.org, delete .venv, and run this again with that Python.\n"
                "이 Python과 시스템에 맞게 빌드된 패키지가 없어 직접 빌드하다 실패했습니다. python.org에서 Python 3.12나 "
                "3.13을 설치하고 .venv를 지운 뒤 그 Python으로 다시 실행해 주세요."
            )
        if offline:
            raise SetupFailed(
                "The install from wheels/ failed: they may be for another Python or system. Ask for the right ones, "
                "or rename wheels/ to install from the network.\n"
                "wheels 폴더로 설치하지 못했습니다. 맞는 파일을 받거나, 폴더 이름을 바꾸고 인터넷으로 설치해 주세요."
            )
        raise SetupFailed(
            "The install did not finish; pip's reason is above. Check your network and run the same command again. "
            "If Windows says that a path is too long, move the course to a short one such as C:\\haru.\n"
            "설치를 마치지 못했습니다. 네트워크를 확인하고 같은 명령을 다시 실행해 주세요. "
            "경로가 너무 길다고 나오면 강의 폴더를 C:\\haru처럼 짧은 곳으로 옮겨 주세요."
        )


class SiteEnvironment(Environment):
    """Apart from the learner's, where JupyterLab would try to load JupyterLite's extensions."""

    name, probe = (
        ".venv-site",
        _FIND.format("helpers mkdocs material jupyterlite_core jupyterlite_pyodide_kernel"),
    )
