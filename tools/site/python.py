"""The browser's Python: Pyodide's runtime, and one archive of the packages and the course."""

import hashlib
import json
import shutil
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

from . import HERE, ROOT, WORDS, BuildFailed, call, write

# These three go together, and with jupyterlite-pyodide-kernel in requirements-site.txt.
PYODIDE, PYTHON, PLATFORM = "314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
PYODIDE_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
_KERNEL_WHEELS = "share/jupyter/labextensions/@jupyterlite/pyodide-kernel-extension/static/pypi"
_UNUSED = (
    "bin/",
    "share/",
    "google/genai/tests/",
    "jedi/third_party/django-stubs/",
    "jedi/third_party/typeshed/stubs/",
)
_CODE = ("helpers/**/*.py", "helpers/__init__.pyi", "helpers/base/messages/*.toml")
_DATA = (
    "lessons/*.md",
    "data/answers/*.toml",
    "data/recordings/*/replies.jsonl.gz",
    "data/shop/**/*.*",
    *(f"data/{name}" for name in ("inquiries.csv", "practice.weights", "prose_plans.jsonl", "sums.csv")),
)


def build(scratch: Path, site: Path) -> None:
    scratch.mkdir()
    site.mkdir()
    _runtime(scratch, site)
    _packages(scratch / "packages", site / "packages.zip")
    for name in ("course.js", "saved-work.js"):
        shutil.copy(HERE / name, site)


def _runtime(scratch: Path, site: Path) -> None:
    npm = shutil.which("npm")
    if not npm:
        raise BuildFailed(WORDS["errors"]["no_npm"])
    call(npm, "pack", "--prefer-offline", f"pyodide@{PYODIDE}", folder=scratch)
    package = scratch / f"pyodide-{PYODIDE}.tgz"
    if hashlib.sha256(package.read_bytes()).hexdigest() != PYODIDE_SHA256:
        raise BuildFailed(WORDS["errors"]["checksum"])
    with tarfile.open(package) as archive:

        def read(name: str) -> bytes:
            member = archive.extractfile(f"package/{name}")
            assert member
            return member.read()

        for name in ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"):
            # A browser refuses a module unless the server knows its type, and many do not know .mjs.
            (site / name.replace(".mjs", ".js")).write_bytes(read(name))
        # With no packages listed, an import never sends the kernel looking for one.
        lock = json.loads(read("pyodide-lock.json")) | {"packages": {}}
        write(site / "pyodide-lock.json", json.dumps(lock))


def _packages(folder: Path, target: Path) -> None:
    wheels = Path(sysconfig.get_path("data"), _KERNEL_WHEELS)
    kernel = [wheel for wheel in sorted(wheels.glob("*.whl")) if "widgetsnbextension-3" not in wheel.name]
    fit = ["--platform", PLATFORM, "--python-version", PYTHON, "--only-binary=:all:"]
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--ignore-requires-python"]
    call(*pip, *fit, "--target", folder, "-r", HERE / "requirements-browser.txt", *kernel)
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    # direct_url.json holds the path that a wheel was installed from.
    files = {
        n: path for n, path in files.items() if not n.startswith(_UNUSED) and path.name != "direct_url.json"
    }
    for patterns, place in ((_CODE, ""), (_DATA, "helpers/_course/")):  # as in the course's own wheel
        files |= {place + p.relative_to(ROOT).as_posix(): p for glob in patterns for p in ROOT.glob(glob)}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in sorted(files):
            archive.write(files[name], name)
